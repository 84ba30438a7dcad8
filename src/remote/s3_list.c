/*
 * s3_list.c
 *		From a pattern to the objects that it stands for.
 *
 * Each key is compared with the whole pattern, so the walk only decides which prefixes are listed.
 * It goes down folder by folder, many at a time, past those that the pattern or the filter rules
 * out. From a ** on, it lists all that lies beneath at once.
 */
#include "postgres.h"

#include "lib/stringinfo.h"
#include "miscadmin.h"

#include "remote/remote.h"
#include "store/braces.h"
#include "store/files.h"
#include "store/path_match.h"

#define MAX_IN_FLIGHT 16

/* Under a deadline, no more requests than this are made. What is found in time is an estimate. */
#define MAX_BRIEF_REQUESTS 32

/* The listing of one prefix. */
typedef struct Task
{
	const char *pattern; /* without braces; NULL to collect names */
	const char *folder;  /* empty, or ending in a slash */
	const char *rest;    /* the part of the pattern for the names in it, and all that follows */
	const char *prefix;  /* the folder, and what those names must start with */
	const char *token;   /* of the next page, or NULL */
	SfRequest *request;
} Task;

typedef struct Search
{
	const SfService *service;
	const char *filename;
	SfListFilter *filter;
	bool only_one;
	List *tasks;
	List *found;   /* of SfFile, or of names */
	SfFile *named; /* an object whose key is the very pattern */
} Search;

static bool
may_want(const Search *search, SfFile file)
{
	return search->filter == NULL || search->filter->may_want(search->filter, &file);
}

static bool
starts_with_any_depth(const char *pattern)
{
	return strncmp(pattern, "**", 2) == 0 && strchr("/", pattern[2]) != NULL;
}

/*
 * Returns whether a folder may hold wanted objects that match the rest of a pattern. Of a key's
 * values the innermost counts. So the filter is shown none for a key that the rest names again, and
 * is not asked if a wildcard there could match a folder with any key.
 */
static bool
may_want_folder(const Search *search, const char *folder, const char *rest)
{
	for (const char *slash; (slash = strchr(rest, '/')) != NULL; rest = slash + 1)
	{
		int len = (int) strcspn(rest, SF_WILDCARDS "\\=/");

		if (rest[len] == '=')
			folder = psprintf("%s%.*s=" SF_NULL_PARTITION "/", folder, len, rest);
		else if (rest[len] != '/')
			return true;
	}
	return starts_with_any_depth(rest) || may_want(search, sf_file_of_type(folder, SF_FILE_FOLDER));
}

/* Plans to match the rest of a pattern in a folder. Folders that it spells out need no listing. */
static void
enter(Search *search, const char *pattern, const char *folder, const char *rest)
{
	int literal = (int) strcspn(rest, SF_WILDCARDS "\\");
	const char *slash = memrchr(rest, '/', literal);
	int passed = slash != NULL ? (int) (slash + 1 - rest) : 0;
	char *inner = psprintf("%s%.*s", folder, passed, rest);
	Task *task;

	if (!may_want_folder(search, inner, rest + passed))
		return;

	/* A prefix that ends in . or .. may be taken for a folder. */
	if ((int) strspn(rest + passed, ".") >= literal - passed)
		literal = passed;
	task = palloc(sizeof(Task));
	*task = (Task){.pattern = pattern,
				   .folder = inner,
				   .rest = rest + passed,
				   .prefix = psprintf("%s%.*s", folder, literal, rest)};
	search->tasks = lappend(search->tasks, task);
}

/* Goes on in a folder that a task has found. */
static void
take_folder(Search *search, const Task *task, const char *folder)
{
	const char *slash = strchr(task->rest, '/');
	char *name = pnstrdup(folder + strlen(task->folder), strlen(folder + strlen(task->folder)) - 1);

	if (task->pattern == NULL)
		search->found = lappend(search->found, name);
	else if (slash != NULL && sf_name_matches(pnstrdup(task->rest, slash - task->rest), name))
		enter(search, task->pattern, folder, slash + strspn(slash, "/"));
}

/* Returns the seconds since 1970 for a time such as 2024-01-31T23:59:59.000Z, or 0. */
static int64
parse_time(const char *text)
{
	struct tm fields = {0};

	return strptime(text, "%Y-%m-%dT%H:%M:%S", &fields) != NULL
			   ? Max(0, Min(timegm(&fields), PG_UINT32_MAX))
			   : 0;
}

/* Keeps an object if it is wanted. A key that ends in a slash only marks a folder. */
static void
take_object(Search *search, const Task *task, SfFile file)
{
	bool is_named = task->pattern != NULL && strcmp(file.path, search->filename) == 0;
	const char *name = file.path + strlen(task->folder);

	if (task->pattern == NULL && (name[0] != '\0' || search->only_one))
		search->found = lappend(search->found, pstrdup(name));
	if (task->pattern == NULL || sf_base_name(name)[0] == '\0' ||
		(!is_named &&
		 (!sf_path_matches(task->pattern, file.path, NULL) || !may_want(search, file))))
		return;
	search->found = lappend(search->found, sf_copy_file(file));
	if (is_named)
		search->named = llast(search->found);
}

/* Returns the path for a key of a page, or NULL if it is not one that a task has asked for. */
static char *
path_of(const Search *search, const Task *task, char *key, bool is_escaped)
{
	size_t len = strlen(search->service->prefix);

	for (char *plus = key; is_escaped && (plus = strchr(plus, '+')) != NULL;)
		*plus = ' ';
	if (is_escaped && sf_decode_percent(key) != strlen(key))
		return NULL;
	if (strncmp(key, search->service->prefix, len) != 0 ||
		strncmp(key + len, task->prefix, strlen(task->prefix)) != 0)
		return NULL;
	return sf_is_plain_path(key + len) ? key + len : NULL;
}

static void
refuse_page(const SfRequest *request)
{
	ereport(ERROR,
			(errcode(ERRCODE_IO_ERROR),
			 errmsg("could not list \"%s\": the answer is not a listing of S3", request->name),
			 errhint("Check the server's option endpoint.")));
}

/* Takes the objects and the folders of a page. */
static void
read_page(Search *search, const Task *task)
{
	bool is_escaped = sf_request_element(task->request, "/EncodingType") != NULL;
	const char *etag = "";
	char *path = NULL;
	int64 size = -1;
	int64 seconds = 0;
	ListCell *cell;

	foreach (cell, task->request->elements)
	{
		const SfElement *element = lfirst(cell);

		CHECK_FOR_INTERRUPTS();
		if (strcmp(element->path, "/Contents/Key") == 0)
			path = path_of(search, task, element->text, is_escaped);
		else if (strcmp(element->path, "/Contents/ETag") == 0)
			etag = element->text;
		else if (strcmp(element->path, "/Contents/Size") == 0)
			size = strtoll(element->text, NULL, 10);
		else if (strcmp(element->path, "/Contents/LastModified") == 0)
			seconds = parse_time(element->text);
		else if (strcmp(element->path, "/Contents") == 0)
		{
			if (size < 0)
				refuse_page(task->request);
			if (path != NULL)
				take_object(search, task,
							sf_remote_file(search->service, path, size, seconds, etag));
			path = NULL;
			etag = "";
			size = -1;
		}
		else if (strcmp(element->path, "/CommonPrefixes/Prefix") == 0 &&
				 (path = path_of(search, task, element->text, is_escaped)) != NULL &&
				 strlen(path) > strlen(task->folder))
			take_folder(search, task, path);
	}
}

/* Asks for a task's next page. Escapes let keys through that XML cannot hold. */
static void
send_task(const Search *search, Task *task)
{
	const SfService *service = search->service;
	const char *path = sf_url_path(service->base_url);
	char *url = psprintf("%s%s?%s%sencoding-type=url&list-type=2&%sprefix=%s", service->base_url,
						 path[0] == '\0' ? "/" : "",
						 task->token != NULL
							 ? psprintf("continuation-token=%s&", sf_escape_url(task->token, ""))
							 : "",
						 starts_with_any_depth(task->rest) ? "" : "delimiter=%2F&",
						 search->only_one ? "max-keys=1&" : "",
						 sf_escape_url(psprintf("%s%s", service->prefix, task->prefix), ""));

	task->request =
		sf_request_create(service, "GET", url, "list", sf_remote_name(service, task->prefix));
	sf_request_send(task->request);
}

/* Waits for a task's page and takes it. Returns whether another follows. */
static bool
finish_page(Search *search, Task *task)
{
	SfRequest *request = task->request;
	const char *is_truncated;
	const char *token;

	sf_request_await(request, SF_WHOLE_BODY);
	is_truncated = sf_request_element(request, "/IsTruncated");
	token = sf_request_element(request, "/NextContinuationToken");
	if (is_truncated == NULL || strcmp(is_truncated, "true") != 0)
		token = NULL;
	else if (token == NULL || token[0] == '\0' ||
			 (task->token != NULL && strcmp(token, task->token) == 0))
		refuse_page(request);
	if (sf_request_element(request, "ListBucketResult") == NULL)
		refuse_page(request);
	read_page(search, task);
	task->token = token != NULL ? pstrdup(token) : NULL;
	task->request = NULL;
	sf_request_free(request);
	return token != NULL;
}

/* Does all tasks, and those that they lead to. The first of the list are in flight. */
static void
run_tasks(Search *search)
{
	int nrequests = 0;

	for (int next = 0; next < list_length(search->tasks); next++)
	{
		Task *task = list_nth(search->tasks, next);

		if (search->service->deadline != 0 && task->request == NULL &&
			nrequests >= MAX_BRIEF_REQUESTS)
			return;
		for (int i = next; i < Min(next + MAX_IN_FLIGHT, list_length(search->tasks)); i++)
			if (((Task *) list_nth(search->tasks, i))->request == NULL &&
				(search->service->deadline == 0 || nrequests++ < MAX_BRIEF_REQUESTS))
				send_task(search, list_nth(search->tasks, i));
		if (search->service->deadline != 0 && search->found != NIL &&
			!sf_request_wait(task->request, SF_WHOLE_BODY))
			return;
		if (finish_page(search, task) && !(search->only_one && search->found != NIL))
			search->tasks = lappend(search->tasks, task);
	}
}

/* Returns the SfFiles that match a pattern and that a filter may want, in no order. */
List *
sf_s3_match(const SfService *service, const char *filename, SfListFilter *filter)
{
	Search search = {.service = service, .filename = filename, .filter = filter};
	ListCell *cell;

	foreach (cell, sf_expand_braces(filename, true))
	{
		char *pattern = sf_plain_path(service, lfirst(cell));

		for (char *twice; (twice = strstr(pattern, "//")) != NULL;)
			memmove(twice, twice + 1, strlen(twice));
		enter(&search, pattern, "", pattern);
	}
	run_tasks(&search);
	return search.named != NULL ? list_make1(search.named) : search.found;
}

/* Returns the names in a folder; or if asked, just anything unless the folder is not there. */
List *
sf_s3_names(const SfService *service, const char *folder, bool only_one)
{
	Task task = {.folder = sf_plain_path(service, folder), .rest = ""};
	Search search = {.service = service, .only_one = only_one, .tasks = list_make1(&task)};

	if (sf_base_name(task.folder)[0] != '\0')
		task.folder = psprintf("%s/", task.folder);
	task.prefix = task.folder;
	run_tasks(&search);
	return search.found;
}
