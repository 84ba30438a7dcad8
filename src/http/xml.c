/*
 * xml.c
 *		From an XML document to the list of its elements.
 *
 * The parser takes its memory from the current context, so an error may leave it at any point.
 */
#include "postgres.h"

#include <expat.h>

#include "lib/stringinfo.h"

#include "http/xml.h"

/* Each element has a copy of its path, so a deep document could take much memory. */
#define MAX_PATH_LEN 256

typedef struct Document
{
	XML_Parser parser;
	int depth;
	StringInfoData path;
	StringInfoData text;
	List *elements;
} Document;

static void *
reallocate(void *memory, size_t size)
{
	return memory != NULL ? repalloc(memory, size) : palloc(size);
}

static void
release(void *memory)
{
	if (memory != NULL)
		pfree(memory);
}

static void
begin_element(void *argument, const char *name, const char **attributes)
{
	Document *document = argument;

	if (document->depth++ > 0)
		appendStringInfo(&document->path, "/%s", name);
	resetStringInfo(&document->text);
	if (document->path.len > MAX_PATH_LEN)
		XML_StopParser(document->parser, XML_FALSE);
}

static void
add_text(void *argument, const char *text, int len)
{
	appendBinaryStringInfo(&((Document *) argument)->text, text, len);
}

static void
end_element(void *argument, const char *name)
{
	Document *document = argument;
	SfElement *element = palloc(sizeof(SfElement));

	element->path = pstrdup(--document->depth > 0 ? document->path.data : name);
	element->text = pstrdup(document->text.data);
	document->elements = lappend(document->elements, element);
	resetStringInfo(&document->text);
	if (document->depth > 0)
		document->path.len -= (int) strlen(name) + 1;
	document->path.data[document->path.len] = '\0';
}

/* SfHttp.parse_xml. S3 sends spaces while it works, which may stand before the declaration. */
List *
sf_parse_xml(const char *text, size_t len)
{
	static const XML_Memory_Handling_Suite memory = {palloc, reallocate, release};
	Document document = {.parser = XML_ParserCreate_MM(NULL, &memory, NULL)};
	bool is_whole;

	for (; len > 0 && isspace((unsigned char) *text); len--)
		text++;
	initStringInfo(&document.path);
	initStringInfo(&document.text);
	XML_SetUserData(document.parser, &document);
	XML_SetElementHandler(document.parser, begin_element, end_element);
	XML_SetCharacterDataHandler(document.parser, add_text);
	is_whole = XML_Parse(document.parser, text, (int) len, XML_TRUE) == XML_STATUS_OK;
	XML_ParserFree(document.parser);
	return is_whole ? document.elements : NIL;
}
