/*
 * log_layout.c
 *		The layouts that have names, and compiling any value of log_format.
 */
#include "core/log_layout.h"

#include <stdio.h>
#include <string.h>

/* clang-format off */

#define COMMON \
	"$remote_addr $remote_ident $remote_user [$time_local] \"$request\" $status $body_bytes_sent"
#define COMBINED COMMON " \"$http_referer\" \"$http_user_agent\""

/* The tag is only a custom: "last message repeated 2 times" has none. */
#define BSD_SYSLOG(start) \
	start "${time:timestamp} ${host:host} ${program:word}[${pid:number}]: ${message...}\n" \
	start "${time:timestamp} ${host:host} ${program:word}: ${message...}\n" \
	start "${time:timestamp} ${host:word} ${message...}"
#define PRIORITY "<${priority:number}>"

/* The message may begin with a byte order mark, and the time may be unknown. */
#define IETF_HEADER(time) \
	PRIORITY "1 " time " ${host:word} ${program:word} ${pid:word} ${message_id:word} " \
	"${structured_data:groups} "
#define IETF_SYSLOG \
	IETF_HEADER("${time:timestamp}") "\xef\xbb\xbf${message...}\n" \
	IETF_HEADER("${time:timestamp}") "${message...}\n" \
	IETF_HEADER("-") "${message...}"

#define NGINX_ERROR "${time:timestamp} [${level:level}] ${pid:number}#${tid:number}: "

#define KLOG_START "${level_and_day:word} ${time:time} "

#define POSTGRES_NAME "postgres:"
#define POSTGRES(prefix) \
	{.name = POSTGRES_NAME prefix, .has_catch_all = true, .source = POSTGRES_NAME prefix}
#define POSTGRES_START "${log_time:timestamp} [${process_id:number}] "
#define POSTGRES_MESSAGE "${error_severity:word}:  ${message:text...}"

/* What archive_command and the like print goes into the log as well. */
#define POSTGRES_OTHERS "${log_time:timestamp} ${message...}"

#define BALANCER(target) \
	"${time:timestamp} ${elb:word} ${client:word} ${" target ":word} " \
	"${request_processing_time:number} ${" target "_processing_time:number} " \
	"${response_processing_time:number} ${elb_status_code:number} " \
	"${" target "_status_code:number} ${received_bytes:number} ${sent_bytes:number} " \
	"${request:string} ${user_agent:string} ${ssl_cipher:word} ${ssl_protocol:word} "

/* Inference takes the first that fits. AWS adds fields at the end from time to time. */
const SfNamedLayout sf_named_layouts[] = {
	{.name = "combined", .source = COMBINED},
	{.name = "common", .source = COMMON},
	{.name = "vhost_combined", .source = "$host:$server_port " COMBINED},
	{.name = "cri", .has_parts = true,
	 .source = "${time:timestamp} ${stream:word} F ${message:text}\n"
			   "${time:timestamp} ${stream:word} P ${message:text}"},
	{.name = "nginx_error",
	 .source = NGINX_ERROR "*${connection:number} ${message...}\n" NGINX_ERROR "${message...}"},
	{.name = "klog", .has_catch_all = true,
	 .source = KLOG_START "${thread_id:number} ${file:word}:${line:number}] ${message...}\n"
			   KLOG_START "${message...}"},
	{.name = "postgres", .has_catch_all = true,
	 .source = POSTGRES_START POSTGRES_MESSAGE "\n"
			   POSTGRES_START "${user_name:text}@${database_name:text} " POSTGRES_MESSAGE "\n"
			   POSTGRES_OTHERS},
	POSTGRES("%t:%r:%u@%d:[%p]:"),
	POSTGRES("%t [%p-%l] %q%u@%d "),
	POSTGRES("%t [%p]: [%l-1] user=%u,db=%d,app=%a,client=%h "),
	POSTGRES("%t [%p]: user=%u,db=%d,app=%a,client=%h "),
	{.name = "aws_alb", .least_fields = 13,
	 .source = "${type:word} " BALANCER("target") "${target_group_arn:word} ${trace_id:string} "
			   "${domain_name:string} ${chosen_cert_arn:string} ${matched_rule_priority:number} "
			   "${request_creation_time:word} ${actions_executed:string} ${redirect_url:string} "
			   "${error_reason:string} ${target_list:string} ${target_status_code_list:string} "
			   "${classification:string} ${classification_reason:string} ${conn_trace_id:word} "
			   "$further_fields"},
	{.name = "aws_elb", .least_fields = 12, .source = BALANCER("backend") "$further_fields"},
	{.name = "aws_nlb", .least_fields = 11,
	 .source = "${type:word} ${version:number} ${time:timestamp} ${elb:word} ${listener:word} "
			   "${client:word} ${destination:word} ${connection_time:number} "
			   "${tls_handshake_time:number} ${received_bytes:number} ${sent_bytes:number} "
			   "${incoming_tls_alert:word} ${chosen_cert_arn:word} ${chosen_cert_serial:word} "
			   "${tls_cipher:word} ${tls_protocol_version:word} ${tls_named_group:word} "
			   "${domain_name:word} ${alpn_fe_protocol:word} ${alpn_be_protocol:word} "
			   "${alpn_client_preference_list:word} ${tls_connection_creation_time:word} "
			   "$further_fields"},
	{.name = "aws_s3", .least_fields = 15,
	 .source = "${bucket_owner:word} ${bucket:word} [${time:timestamp}] ${remote_ip:word} "
			   "${requester:word} ${request_id:word} ${operation:word} ${key:word} "
			   "${request_uri:string} ${http_status:number} ${error_code:word} "
			   "${bytes_sent:number} ${object_size:number} ${total_time:number} "
			   "${turn_around_time:number} ${referer:string} ${user_agent:string} "
			   "${version_id:word} ${host_id:word} ${signature_version:word} ${cipher_suite:word} "
			   "${authentication_type:word} ${host_header:word} ${tls_version:word} "
			   "${access_point_arn:word} ${acl_required:word} $further_fields"},
	{.name = "squid",
	 .source = "${time:time} ${elapsed:number} ${client:word} ${result_code:word}/${status:number} "
			   "${bytes:number} ${method:word} ${url:word} ${user_name:word} "
			   "${hierarchy_code:word}/${peer:word} ${content_type}"},
	{.name = "rfc5424", .source = IETF_SYSLOG},
	{.name = "rfc3164", .has_catch_all = true, .source = BSD_SYSLOG(PRIORITY)},
	{.name = "rsyslog", .has_catch_all = true, .source = BSD_SYSLOG("")},
	{.name = "syslog", .has_catch_all = true,
	 .source = IETF_SYSLOG "\n" BSD_SYSLOG(PRIORITY) "\n" BSD_SYSLOG("")},
	{.name = NULL}};

/* The escapes of log_line_prefix, by the names of csvlog's columns where it has them. */
static const char *const prefix_variables[128] = {
	['a'] = "application_name",		['b'] = "backend_type",
	['c'] = "session_id:word",		['d'] = "database_name",
	['e'] = "sql_state_code:word",	['h'] = "remote_host",
	['i'] = "command_tag",			['l'] = "session_line_num:number",
	['L'] = "local_address",		['m'] = "log_time:timestamp",
	['n'] = "log_time:time",		['p'] = "process_id:number",
	['P'] = "leader_pid",			['Q'] = "query_id:number",
	['r'] = "connection_from",		['s'] = "session_start_time:timestamp",
	['t'] = "log_time:timestamp",	['u'] = "user_name",
	['v'] = "virtual_transaction_id", ['x'] = "transaction_id:number"};

/* clang-format on */

/* Is it a value of log_format for logs that name their own fields? */
bool
sf_log_names_fields(const char *log_format)
{
	return strcmp(log_format, SF_W3C_LOG) == 0 || strcmp(log_format, SF_ZEEK_LOG) == 0 ||
		   strcmp(log_format, SF_LOGFMT) == 0;
}

/* The layout that a value of log_format names, or else one of that value. NULL is the default. */
static SfNamedLayout
look_up(const char *log_format)
{
	if (log_format == NULL)
		return sf_named_layouts[0];
	for (const SfNamedLayout *named = sf_named_layouts; named->name != NULL; named++)
		if (strcmp(log_format, named->name) == 0)
			return *named;
	return (SfNamedLayout){.source = log_format};
}

/* The templates that a value of log_format names, or else the value itself. */
const char *
sf_log_template_source(const char *log_format)
{
	return look_up(log_format).source;
}

/*
 * Writes the template for PostgreSQL's entries under a log_line_prefix, and returns its length,
 * which is size or more if it has no room. As in the server, an unknown escape stands for nothing,
 * and only a session goes on after %q.
 */
static size_t
translate_prefix(const char *p, bool is_session, char *out, size_t size)
{
	size_t len = 0;
	bool is_padded = false; /* the escape before this one */

	for (; *p != '\0' && len < size; p++)
	{
		size_t padding = *p == '%' ? strspn(p + 1, "-0123456789") : 0;
		const char *variable;

		if (*p != '%' || p[1] == '%')
		{
			out[len++] = *p;
			p += *p == '%';
			continue;
		}
		p += padding + 1;
		if (*p == '\0' || (*p == 'q' && !is_session))
			break;
		variable = (unsigned char) *p < 128 ? prefix_variables[(int) *p] : NULL;
		if (variable != NULL)
			len += (size_t) snprintf(
				out + len, size - len, "${%s%s}", variable,
				is_padded || padding > 0 || strchr(variable, ':') != NULL ? "" : ":text");
		is_padded = padding > 0;
	}
	return len >= size ? len
					   : len + (size_t) snprintf(out + len, size - len, "%s\n", POSTGRES_MESSAGE);
}

/*
 * Writes all the templates for a log_line_prefix, and returns whether they had room. The shorter
 * one that %q makes comes first, unless it has text that could take in all that a session adds.
 */
static bool
write_postgres_templates(const char *prefix, char *out)
{
	size_t size = SF_MAX_TRANSLATED_LEN - strlen(POSTGRES_OTHERS);
	size_t len = translate_prefix(prefix, false, out, size);
	bool has_text = len < size && strstr(out, ":text}") != NULL;

	if (has_text)
		len = translate_prefix(prefix, true, out, size);
	if (len < size && strstr(prefix, "%q") != NULL)
		len += translate_prefix(prefix, !has_text, out + len, size - len);
	if (len < size && (strncmp(prefix, "%m", 2) == 0 || strncmp(prefix, "%t", 2) == 0))
		memcpy(out + len, POSTGRES_OTHERS, sizeof(POSTGRES_OTHERS));
	return len < size;
}

/* Gives a template's variables their slots. Templates share the slots of equal names. */
static const char *
assign_slots(SfLogLayout *layout, SfLogTemplate *template)
{
	int nearlier = layout->nnames;

	for (int i = 0; i < template->nvariables; i++)
	{
		SfLogText name = template->variables[i].name;
		int slot = 0;

		while (slot < nearlier &&
			   (layout->variables[slot]->name.len != name.len ||
				memcmp(layout->variables[slot]->name.text, name.text, name.len) != 0))
			slot++;
		if (slot == nearlier && layout->nnames == SF_MAX_LOG_VARIABLES)
			return "the templates can have at most 100 variables";
		if (slot == nearlier)
			layout->variables[slot = layout->nnames++] = &template->variables[i];
		template->variables[i].slot = slot;
	}
	return NULL;
}

/* Compiles the template at *source, and moves that to the next one, or to NULL. */
static const char *
add_template(SfLogLayout *layout, const char **source)
{
	SfLogTemplate *template = &layout->templates[layout->ntemplates];
	const SfLogVariable *last;
	const char *problem;

	if (layout->ntemplates == SF_MAX_LOG_TEMPLATES)
		return "there can be at most 10 templates";
	if ((problem = sf_log_compile(*source, template)) != NULL ||
		(problem = assign_slots(layout, template)) != NULL)
		return problem;
	last = &template->variables[template->nvariables - 1];
	if (layout->ntemplates++ == 0)
	{
		layout->continues = template->continues;
		layout->last_slot = last->slot;
	}
	if (template->continues != layout->continues ||
		(layout->continues && last->slot != layout->last_slot))
		return "if one template ends in \"...\", all must, after the same variable";
	layout->is_strict |= template->has_kinds || template->continues || layout->ntemplates > 1;
	*source = strchr(*source, '\n');
	*source = *source != NULL && (*source)[1] != '\0' ? *source + 1 : NULL;
	return NULL;
}

/* Compiles a value of log_format, which must last as long. Returns what is wrong, or NULL. */
const char *
sf_log_compile_layout(const char *log_format, SfLogLayout *layout)
{
	bool has_colors =
		log_format != NULL && strncmp(log_format, SF_COLORED_LOG, strlen(SF_COLORED_LOG)) == 0;
	SfNamedLayout named = look_up(has_colors ? log_format + strlen(SF_COLORED_LOG) : log_format);
	const char *source = named.source;
	const char *problem = NULL;

	if (has_colors && named.has_parts)
		return "the parts of a container's log have no colours around them";
	if (strncmp(source, POSTGRES_NAME, strlen(POSTGRES_NAME)) == 0 && strchr(source, '$') == NULL)
	{
		if (!write_postgres_templates(source + strlen(POSTGRES_NAME), layout->translated))
			return "the log_line_prefix is too long";
		source = layout->translated;
	}
	layout->source = source;
	layout->has_parts = named.has_parts;
	layout->least_fields = named.least_fields;
	layout->is_strict = layout->has_colors = has_colors;
	layout->nnames = layout->ntemplates = 0;
	while (source != NULL && problem == NULL)
		problem = add_template(layout, &source);
	if (problem == NULL)
		sf_log_settle_layout(layout);
	return problem;
}

/* Prepares a variable for matching. What is known to hold times must be one, unless it is a day. */
static void
settle_variable(const SfLogLayout *layout, SfLogVariable *variable)
{
	if (variable->kind == SF_LOG_KIND_ANY && variable->shape == SF_LOG_TIME &&
		variable->slot != layout->last_slot)
		variable->kind = SF_LOG_KIND_TIME;
	if (variable->kind == SF_LOG_KIND_TIME && variable->time.reach == SF_LOG_TO_DAY)
		variable->kind = SF_LOG_KIND_ANY;
	variable->time.needs_day |= variable->kind == SF_LOG_KIND_TIMESTAMP;
	variable->after_word = variable->after_mask = 0;
	if (variable->after.len > sizeof(uint64_t) || variable->quoted || variable->is_backend_type)
		return;
	memcpy(&variable->after_word, variable->after.text, variable->after.len);
	memset(&variable->after_mask, 0xff, variable->after.len);
}

/* Prepares a strict layout for matching; again, if sf_log_expect_time has been called. */
void
sf_log_settle_layout(SfLogLayout *layout)
{
	layout->begins_with_time = !layout->has_colors;
	layout->has_time_template = false;
	for (int i = 0; i < layout->ntemplates && layout->is_strict; i++)
	{
		SfLogTemplate *template = &layout->templates[i];

		for (int j = 0; j < template->nvariables; j++)
			settle_variable(layout, &template->variables[j]);
		layout->begins_with_time &=
			template->before.len == 0 && template->variables[0].kind >= SF_LOG_KIND_TIME;
		layout->has_time_template |= template->variables[0].time.template != NULL;
	}
	sf_log_narrow_layout(layout, NULL);
}

/* Does one text begin with another? */
static bool
begins_with(SfLogText text, SfLogText start)
{
	return text.len >= start.len && memcmp(text.text, start.text, start.len) == 0;
}

/*
 * Does each line that fits a template, or starts an entry by it, do so by the next one too, with
 * the same wanted fields? It does if that is the same up to some field after the time, and then has
 * only a message.
 */
static bool
is_covered_by_next(const SfLogTemplate *template, const bool *is_wanted)
{
	const SfLogTemplate *next = template + 1;
	int nshared = next->nvariables - 1;
	bool has_time = false;

	if (!next->continues || template->nvariables <= nshared ||
		next->before.len != template->before.len || !begins_with(template->before, next->before))
		return false;
	for (int i = 0; i < template->nvariables; i++)
	{
		const SfLogVariable *ours = &template->variables[i];
		const SfLogVariable *theirs = &next->variables[i];

		if (i >= nshared
				? is_wanted[ours->slot]
				: ours->slot != theirs->slot || ours->kind != theirs->kind ||
					  ours->kind == SF_LOG_KIND_TEXT || ours->time.reach != theirs->time.reach ||
					  !begins_with(ours->after, theirs->after) ||
					  (ours->after.len > theirs->after.len &&
					   (i < nshared - 1 || ours->kind == SF_LOG_KIND_ANY)))
			return false;
		has_time |= i < nshared && ours->kind >= SF_LOG_KIND_TIME;
	}
	return has_time;
}

/*
 * Is told which slots will be looked at, or NULL for all, and passes over the templates that only
 * tell others apart. A query for the time and the level is thus spared the rest of each line.
 */
void
sf_log_narrow_layout(SfLogLayout *layout, const bool *is_wanted)
{
	int first = 0;
	const SfLogTemplate *template;
	const SfLogVariable *last;
	bool is_filled[SF_MAX_LOG_VARIABLES] = {0};

	while (is_wanted != NULL && first + 1 < layout->ntemplates &&
		   is_covered_by_next(&layout->templates[first], is_wanted))
		first++;
	layout->first_template = first;
	template = &layout->templates[first];
	last = &template->variables[template->nvariables - 1];
	layout->takes_shortcut =
		template->nvariables > 1 && last->after.len == 0 && last->kind <= SF_LOG_KIND_TEXT &&
		!last->quoted && !layout->has_colors &&
		(template->before.len == 0 || (template->before.len == 1 && *template->before.text != ' '));

	for (int i = 0; i < template->nvariables; i++)
		is_filled[template->variables[i].slot] = true;
	layout->nlacking = 0;
	for (int slot = 0; slot < layout->nnames; slot++)
		if (!is_filled[slot] && (is_wanted == NULL || is_wanted[slot]))
			layout->lacking[layout->nlacking++] = (uint8_t) slot;
}

/* Leaves every line to the general matcher or splitter. */
void
sf_log_drop_shortcuts(SfLogLayout *layout)
{
	sf_log_narrow_layout(layout, NULL);
	layout->takes_shortcut = layout->begins_with_time = false;
	for (int i = 0; i < layout->templates->nvariables; i++)
		layout->templates->variables[i].after_mask = 0;
}
