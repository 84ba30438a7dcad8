/*
 * log_template.c
 *		Compiling a log's template, with what is known of its variables.
 */
#include "core/log_template.h"

#include <string.h>

#define lengthof(array) (sizeof(array) / sizeof((array)[0]))

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct KnownVariable
{
	const char *name; /* one that ends in an underscore stands for all that begin so */
	SfLogShape shape;
	bool may_be_empty;
} KnownVariable;

/*
 * nginx's variables, and inference's names for further fields. The first that matches counts. Under
 * escape=json, a variable that is not set is empty too, where it is otherwise a dash.
 */
static const KnownVariable known_variables[] = {{"remote_addr", SF_LOG_LIST, false},
												{"http_x_forwarded_for", SF_LOG_LIST, true},
												{"proxy_add_x_forwarded_for", SF_LOG_LIST, false},
												{"upstream_http_", SF_LOG_PHRASE, true},
												{"upstream_cookie_", SF_LOG_PHRASE, true},
												{"upstream_trailer_", SF_LOG_PHRASE, true},
												{"upstream_", SF_LOG_LIST, true},
												{"field_", SF_LOG_LIST, true},
												{"remote_user", SF_LOG_PHRASE, true},
												{"request", SF_LOG_REQUEST, false},
												{"uri", SF_LOG_TEXT, false},
												{"http_", SF_LOG_TEXT, true},
												{"sent_", SF_LOG_TEXT, true},
												{"cookie_", SF_LOG_TEXT, true},
												{"content_type", SF_LOG_TEXT, true},
												{"request_body", SF_LOG_TEXT, true},
												{"ssl_client_", SF_LOG_TEXT, true},
												{"time_local", SF_LOG_TIME, false},
												{"status", SF_LOG_INTEGER, false},
												{"body_bytes_sent", SF_LOG_INTEGER, false},
												{"bytes_sent", SF_LOG_INTEGER, false},
												{"request_length", SF_LOG_INTEGER, false},
												{"connection", SF_LOG_INTEGER, false},
												{"connection_requests", SF_LOG_INTEGER, false},
												{"remote_port", SF_LOG_INTEGER, true},
												{"server_port", SF_LOG_INTEGER, true},
												{"request_time", SF_LOG_DECIMAL, false},
												{"msec", SF_LOG_DECIMAL, false},
												{"gzip_ratio", SF_LOG_DECIMAL, true},
												{"remote_ident", SF_LOG_WORD, false},
												{"time_iso8601", SF_LOG_WORD, false},
												{"host", SF_LOG_WORD, false},
												{"scheme", SF_LOG_WORD, false},
												{"pipe", SF_LOG_WORD, false},
												{"request_id", SF_LOG_WORD, false},
												{"request_method", SF_LOG_WORD, false},
												{"request_uri", SF_LOG_WORD, false},
												{"server_", SF_LOG_WORD, false},
												{"ssl_cipher", SF_LOG_WORD, true},
												{"ssl_protocol", SF_LOG_WORD, true},
												{"ssl_", SF_LOG_ANY, true},
												{"https", SF_LOG_ANY, true},
												{"http2", SF_LOG_ANY, true},
												{"http3", SF_LOG_ANY, true},
												{"args", SF_LOG_ANY, true},
												{"arg_", SF_LOG_ANY, true},
												{"is_args", SF_LOG_ANY, true},
												{"query_string", SF_LOG_ANY, true},
												{"content_length", SF_LOG_ANY, true},
												{"request_completion", SF_LOG_ANY, true}};

/* What the templates of other logs call their times, and their zones. */
static const char *const time_names[] = {"ts", "time", "timestamp", "datetime", "asctime", NULL};
static const char *const zone_names[] = {"tz", "zone", "timezone", "time_zone", "offset", NULL};

/* In the order of SfLogKind. */
static const char *const kind_names[] = {"any",   "text",   "word",   "host", "number",
										 "level", "string", "groups", "time", "timestamp"};

/* Has a variable this name, or if that ends in an underscore, a longer one that begins so? */
static bool
is_named(const SfLogVariable *variable, const char *name)
{
	size_t len = strlen(name);

	return (name[len - 1] == '_' ? variable->name.len > len : variable->name.len == len) &&
		   memcmp(variable->name.text, name, len) == 0;
}

/* Has a variable one of some names, which end with NULL? */
static bool
is_named_any(const SfLogVariable *variable, const char *const *names)
{
	while (*names != NULL && !is_named(variable, *names))
		names++;
	return *names != NULL;
}

/* What a variable's name tells of its values, or NULL. */
static const KnownVariable *
look_up(const SfLogVariable *variable)
{
	for (size_t i = 0; i < lengthof(known_variables); i++)
		if (is_named(variable, known_variables[i].name))
			return &known_variables[i];
	return NULL;
}

/* The literal text from p up to the next variable. A dollar sign that no name follows is text. */
static SfLogText
literal_at(const char *p)
{
	const char *end = p;

	while (*end != '\0' && *end != '\n' && (*end != '$' || strspn(end + 1, NAME_BYTES "{") == 0))
		end++;
	return (SfLogText){p, (uint32_t) (end - p)};
}

/* Does the text hold an odd number of double quotes? */
bool
sf_log_toggles_quotes(SfLogText literal)
{
	bool odd = false;

	for (uint32_t i = 0; i < literal.len; i++)
		odd ^= literal.text[i] == '"';
	return odd;
}

/* Lets take_plain_field have a variable, unless its values usually hold its stop byte. */
static void
prepare_shortcut(SfLogVariable *variable)
{
	SfLogShape shape = variable->shape;
	char stop = variable->stop;

	variable->after_word = variable->after_mask = 0;
	variable->needs_check =
		shape == SF_LOG_INTEGER || shape == SF_LOG_DECIMAL || shape == SF_LOG_TIME || stop == ':';
	if (variable->after.len > sizeof(uint64_t) || stop == '\\' ||
		(shape == SF_LOG_REQUEST && stop == ' ') ||
		(shape == SF_LOG_TIME && sf_log_time_may_hold(&variable->time, variable->after.text)))
		return;
	memcpy(&variable->after_word, variable->after.text, variable->after.len);
	memset(&variable->after_mask, 0xff, variable->after.len);
}

/* Steps over what may stand between a name and its closing brace: a kind, and three dots. */
static const char *
read_traits(const char *p, SfLogTemplate *template, SfLogKind *kind)
{
	size_t len = *p == ':' ? strspn(p + 1, NAME_BYTES) : 0;

	for (size_t i = 0; i < lengthof(kind_names); i++)
		if (strlen(kind_names[i]) == len && memcmp(p + 1, kind_names[i], len) == 0)
		{
			*kind = (SfLogKind) i;
			template->has_kinds = true;
			p += 1 + len;
			break;
		}
	template->continues = strncmp(p, "...", strlen("...")) == 0;
	return template->continues ? p + strlen("...") : p;
}

/* Reads the variable that follows some literal text, and the text after it. */
static const char *
compile_variable(SfLogTemplate *template, SfLogText before, bool quoted, SfLogVariable *variable)
{
	const char *p = before.text + before.len;
	bool braced = p[1] == '{';
	SfLogText name = {p + 1 + braced, (uint32_t) strspn(p + 1 + braced, NAME_BYTES)};
	SfLogKind kind = SF_LOG_KIND_ANY;
	const char *next = name.text + name.len;
	SfLogText after;
	const KnownVariable *known;

	next = braced ? read_traits(next, template, &kind) : next;
	if (braced && *next == ':')
		return "a kind is any, text, word, host, number, level, string, groups, time or timestamp";
	if (braced && (name.len == 0 || *next != '}'))
		return "\"${\" must be followed by a name and \"}\"";
	after = literal_at(next + braced);
	if (after.len == 0 && *after.text == '$')
		return "two variables must have some text between them";
	if (template->continues && (after.len > 0 || kind > SF_LOG_KIND_TEXT))
		return "only text at the end of a template can be continued with \"...\"";

	*variable = (SfLogVariable){
		.name = name, .after = after, .kind = kind, .quoted = quoted, .stop = after.text[0]};
	variable->padded = !quoted && before.len > 0 && p[-1] == ' ';
	variable->is_backend_type = is_named(variable, "backend_type");
	known = look_up(variable);
	if (known != NULL)
	{
		variable->shape = known->shape;
		variable->may_be_empty = known->may_be_empty;
	}
	if (after.len == 0)
		variable->stop = variable->shape <= SF_LOG_REQUEST ? '\n' : ' ';
	if (is_named_any(variable, time_names))
		variable->shape = SF_LOG_TIME;
	prepare_shortcut(variable);
	return NULL;
}

/* Notes what a variable tells of the one before it, and the other way round. */
static void
relate_neighbours(SfLogVariable *first, SfLogVariable *second)
{
	second->follows_ident = is_named(first, "remote_ident");
	if (is_named(second, "time"))
		first->time.reach = SF_LOG_TO_DAY;
	else if (is_named_any(second, zone_names))
		first->time.reach = SF_LOG_TO_CLOCK;
}

/*
 * If most variables are nginx's, the others come from its modules or its configuration. It aligns
 * no fields, so any variable may be empty there, as those of the request are after a bad one.
 */
static void
recognise_nginx(SfLogTemplate *template)
{
	int nknown = 0;

	for (int i = 0; i < template->nvariables; i++)
		nknown += look_up(&template->variables[i]) != NULL;
	for (int i = 0; i < template->nvariables && nknown * 2 > template->nvariables; i++)
	{
		SfLogVariable *variable = &template->variables[i];

		variable->may_be_empty |= variable->shape <= SF_LOG_WORD;
	}
}

/* Compiles the first line of a source, which must last as long. Returns what is wrong, or NULL. */
const char *
sf_log_compile(const char *source, SfLogTemplate *template)
{
	SfLogText literal = template->before = literal_at(source);
	bool quoted = false;

	if (strchr(source, '\r') != NULL)
		return "a template cannot hold a carriage return";
	template->has_kinds = template->continues = false;
	for (template->nvariables = 0; literal.text[literal.len] == '$'; template->nvariables++)
	{
		SfLogVariable *variable = &template->variables[template->nvariables];
		const char *problem;

		if (template->nvariables == SF_MAX_LOG_VARIABLES)
			return "a template can have at most 100 variables";
		quoted ^= sf_log_toggles_quotes(literal);
		problem = compile_variable(template, literal, quoted, variable);
		if (problem != NULL)
			return problem;
		if (template->nvariables > 0)
			relate_neighbours(variable - 1, variable);
		literal = variable->after;
	}
	template->allows_short = template->allows_long = false;
	recognise_nginx(template);
	return template->nvariables > 0 ? NULL : "it is neither a known name nor has it a $variable";
}

/* Says that a variable holds times of a style, unless its name has told otherwise. */
void
sf_log_expect_time(SfLogVariable *variable, SfLogTimeStyle style)
{
	if (variable->shape != SF_LOG_ANY && variable->shape != SF_LOG_TIME)
		return;
	variable->shape = SF_LOG_TIME;
	variable->time = style;
	prepare_shortcut(variable);
}

/*
 * Writes a quoted field with its quotes and backslashes restored, which Apache writes as \" and \\,
 * and nginx as \x22 and \x5C. Other escapes are kept, since they need not stand for valid text.
 */
char *
sf_log_unescape(const char *p, const char *end, char *out)
{
	while (p < end)
	{
		size_t left = *p == '\\' ? (size_t) (end - p) : 0;
		bool is_short = left >= 2 && (p[1] == '"' || p[1] == '\\');
		bool is_quote = left >= 4 && memcmp(p, "\\x22", 4) == 0;
		bool is_backslash = left >= 4 && memcmp(p, "\\x5", 3) == 0 && (p[3] | 0x20) == 'c';

		*out++ = (char) (is_quote ? '"' : p[is_short]);
		p += is_quote || is_backslash ? 4 : 1 + is_short;
	}
	return out;
}
