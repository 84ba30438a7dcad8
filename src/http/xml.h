/*
 * xml.h
 *		From an XML document to the list of its elements.
 */
#ifndef SF_HTTP_XML_H
#define SF_HTTP_XML_H

#include "http/http.h"

extern List *sf_parse_xml(const char *text, size_t len);

#endif
