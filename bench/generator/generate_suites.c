/*
 * The files of the everyday and web analytics suites. Their columns are declared in everyday.py
 * and web.py.
 */
#include <stdbool.h>
#include <time.h>

#include "generate.h"

#define START_OF_2024 1704067200
#define START_OF_JULY_2024 1719792000
#define STORES 500
#define FLAG_COLUMNS 28
#define CODE_COLUMNS 24
#define TIMING_COLUMNS 12
#define TAG_COLUMNS 12

/* An element that depends only on the key and the salt. */
#define PICK(array, key, salt) ((array)[scramble(key, salt) % COUNT_OF(array)])

/* A random element; the first ones are the most likely. */
#define POPULAR(array) ((array)[skewed(COUNT_OF(array))])

static const char *const english[] = {
	"garden", "lamp",   "wireless", "cotton", "kettle", "travel", "steel",  "mini",
	"chair",  "yoga",   "camera",   "winter", "desk",   "coffee", "cable",  "leather",
	"bottle", "smart",  "puzzle",   "oak",    "jacket", "solar",  "pillow", "knife",
	"retro",  "tennis", "blender",  "canvas", "piano",  "boots",  "marble", "telescope"};

/* A number that looks random, and is the same for the same key and salt. */
static uint64_t
scramble(int64_t key, int salt)
{
	uint64_t seed = (uint64_t) key * 64 + (uint64_t) salt;

	return next_random(&seed);
}

/* A number below the limit. A few small ones are frequent, and there is a long tail. */
static int64_t
skewed(int64_t limit)
{
	double share = (double) between(0, 999999) / 1e6;

	return (int64_t) (share * share * share * (double) limit);
}

/* True in so many of 100 calls. */
static bool
chance(int percent)
{
	return between(0, 99) < percent;
}

/* Writes a number, and the text after it. */
static void
put_number(int64_t value, const char *after)
{
	put_digits(value, 1);
	put(after);
}

/* Writes a text, and the text after it. */
static void
put_text(const char *text, const char *after)
{
	put(text);
	put(after);
}

/* Writes a field of value / 10^decimals, given that power. */
static void
decimal_field(int64_t value, int decimals, int64_t power)
{
	put_number(value / power, ".");
	put_digits(value % power, decimals);
	put(",");
}

/* Writes a moment in UTC by a format of strftime. */
static void
put_moment(time_t moment, const char *format)
{
	char spelled[40];

	strftime(spelled, sizeof(spelled), format, gmtime(&moment));
	put(spelled);
}

/* Writes a customer's address, which a few orders spell with a capital. */
static void
email_field(int64_t customer)
{
	static const char *const names[] = {"anna", "ben",   "carlos", "dana",  "emil", "fatima",
										"greg", "hana",  "ivan",   "julia", "ken",  "lucia",
										"omar", "priya", "sven",   "wei"};
	static const char *const hosts[] = {"mail", "mail", "mail", "post", "inbox", "webmail"};
	const char *name = PICK(names, customer, 1);

	putchar_unlocked(chance(10) ? *name - 'a' + 'A' : *name);
	put_text(name + 1, ".");
	put_number(customer, "@");
	put(scramble(customer, 2) % 4 ? PICK(hosts, customer, 3) : PICK(english, customer, 3));
	put(".example,");
}

/* Writes the name of a product. */
static void
product_field(int64_t product)
{
	const char *first = PICK(english, product, 1);

	putchar_unlocked(*first - 'a' + 'A');
	put_text(first + 1, " ");
	put_text(PICK(english, product, 2), " ");
	put_number(product % 97 + 1, ",");
}

/* Writes when an order was placed, paid and shipped. */
static void
order_time_fields(time_t ordered, bool shipped)
{
	put_moment(ordered, "%F %T,");
	put_moment(ordered + skewed(7200), "%F %T+00,");
	if (shipped)
		put_moment(ordered + 3600 + skewed((int64_t) 9 * SECONDS_A_DAY), "%F %T");
	put(",");
}

/* Writes an order's quantity, amount, discount and weight. */
static void
order_measure_fields(int64_t product)
{
	int64_t quantity = 1 + skewed(12);
	int64_t cents = quantity * (199 + (int64_t) (scramble(product, 3) % 15000)) + between(0, 499);

	put_number(quantity, ",");
	if (chance(97))
		decimal_field(cents, 2, 100);
	else
		put(",");
	if (chance(30))
		decimal_field(cents * between(1, 40) / 100, 2, 100);
	else
		put(",");
	decimal_field(50 + skewed(30000), 3, 1000);
}

/* Writes one order. */
static void
put_order(int64_t id, time_t ordered, int64_t rows)
{
	static const char *const statuses[] = {"delivered", "delivered", "shipped",
										   "returned",  "cancelled", "pending"};
	static const char *const channels[] = {"web", "app", "store", "phone"};
	static const char *const countries[] = {"US", "DE", "GB", "FR", "IN", "BR", "JP", "CA",
											"ES", "IT", "NL", "AU", "SE", "PL", "MX", "CH"};
	static const char *const categories[] = {"Home",   "Electronics", "Clothing", "Sports",
											 "Garden", "Toys",        "Books",    "Groceries"};
	static const char *const notes[] = {
		"Leave at the door", "\"Call first, please\"",     "URGENT: birthday",   "Refund requested",
		"für Jürgen",        "\"Marked \"\"fragile\"\"\"", "asked for a refund", "not urgent"};
	int64_t customer = 1 + skewed(rows / 4 + 1);
	int64_t product = skewed(rows / 25 + 1);
	int64_t status = skewed(COUNT_OF(statuses));

	put_number(id, ",");
	put_number(customer, ",");
	put_number(1 + skewed(STORES), ",");
	order_time_fields(ordered, status < 4);
	put_text(statuses[status], ",");
	put_text(POPULAR(channels), ",");
	put_text(POPULAR(countries), ",");
	put_text(PICK(categories, product, 4), ",");
	order_measure_fields(product);
	put(chance(7) ? "true," : "false,");
	email_field(customer);
	product_field(product);
	put_text(chance(15) ? ONE_OF(notes) : "", "\n");
}

/* A year of orders, in rough time order. A few have the id of an earlier one. */
void
put_orders(int64_t rows)
{
	put("order_id,customer_id,store_id,ordered_at,paid_at,shipped_at,status,channel,country,"
		"category,quantity,amount,discount,weight_kg,is_gift,email,product,note\n");
	for (int64_t row = 0; row < rows; row++)
	{
		int64_t id = 10000000 + (between(0, 1999) == 0 ? between(0, row) : row);

		put_order(id, START_OF_2024 + row * 365 * SECONDS_A_DAY / rows + between(0, 7200), rows);
	}
}

/* The small table that orders are joined to. */
void
put_stores(void)
{
	static const char *const regions[] = {"North", "South", "East", "West", "Central", "Islands"};

	put("store_id,store_name,region,tax_rate\n");
	for (int store = 1; store <= STORES; store++)
	{
		put_number(store, ",Store ");
		put_number(store, ",");
		put_text(ONE_OF(regions), ",0.");
		put_number(between(10, 25), "\n");
	}
}

/* Writes words that depend only on the key. A third of the keys give Russian ones. */
static void
put_words(int64_t key, int least, int most)
{
	static const char *const russian[] = {"купить", "погода",  "новости", "онлайн",
										  "фильм",  "рецепты", "москва",  "квартира",
										  "цена",   "скачать", "отзывы",  "работа"};
	int count = least + (int) (scramble(key, 0) % (uint64_t) (most - least + 1));

	for (int i = 1; i <= count; i++)
		put_text(key % 3 == 1 ? PICK(russian, key, i) : PICK(english, key, i),
				 i < count ? " " : "");
}

/* Writes the address of a page, without quotes. */
static void
put_url(int64_t page)
{
	int depth = 2 + (int) (scramble(page, 20) % 7);

	put(page % 4 ? "https://www." : "http://");
	put(scramble(page, 21) % 200 == 0 ? "search" : PICK(english, page % 900, 22));
	put_number(page % 900 / 30, ".example");
	for (int i = 0; i < depth; i++)
		put_text("/", PICK(english, page, 23 + i));
	put("?id=");
	put_number(page, page % 3 ? "" : "&utm_source=newsletter&utm_medium=email&ref=front_page");
}

/* Writes a hit's title, URL, referer and search phrase, all quoted. */
static void
page_fields(int64_t page, bool searched, int64_t rows)
{
	put("\"");
	put_words(page, 3, 12);
	put(page % 50 == 7 ? ", \"\"Search\"\" results\",\"" : "\",\"");
	put_url(page);
	put("\",\"");
	if (chance(75))
		put_url(skewed(rows));
	put("\",\"");
	if (searched)
		put_words(skewed(rows / 8 + 1), 1, 5);
	put("\",");
}

/* Writes the many columns that few queries read: flags, codes, timings and mostly empty tags. */
static void
put_other_hit_fields(void)
{
	for (int i = 0; i < FLAG_COLUMNS; i++)
		put(chance(3 + 3 * i) ? "1," : "0,");
	for (int i = 0; i < CODE_COLUMNS; i++)
		put_number(skewed((int64_t) 4 << (i % 12)), ",");
	for (int i = 0; i < TIMING_COLUMNS; i++)
		put_number(chance(40) ? skewed(30000) : 0, ",");
	for (int i = 1; i <= TAG_COLUMNS; i++)
	{
		put_text("\"", chance(6) ? POPULAR(english) : "");
		put(i < TAG_COLUMNS ? "\"," : "\"\n");
	}
}

/* Writes what a hit tells of its user: id, address, region, system, screen and phone. */
static void
user_fields(int64_t user)
{
	static const int widths[] = {1920, 1920, 1366, 1536, 1440, 2560, 1280, 390, 412, 360};
	static const char *const phones[] = {"Pocket 12", "Pocket 13", "Slate", "Nova S", "Fold 3"};
	int width = PICK(widths, user, 4);

	put_number((int64_t) (scramble(user, 0) >> 1), ",");
	put_number((int64_t) (scramble(user + (chance(20) ? between(1, 3) : 0), 1) >> 33), ",");
	put_number((int64_t) (scramble(user, 2) % (1 + scramble(user, 3) % 3000)), ",");
	put_number((int64_t) (scramble(user, 5) % 12), ",");
	put_number(width, ",");
	put_number(width * 9 / 16, ",\"");
	put_text(width < 500 ? PICK(phones, user, 6) : "", "\",");
}

/* A month of page views, with 100 columns and no header. */
void
put_hits(int64_t rows)
{
	for (int64_t row = 0; row < rows; row++)
	{
		time_t moment = START_OF_JULY_2024 + row * 30 * SECONDS_A_DAY / rows + between(0, 3600);
		int64_t page = skewed(rows);
		bool searched = chance(13);

		put_number((int64_t) (next_random(&value_seed) >> 1), ",");
		put_moment(moment, "%F %T,%F,");
		put_number(page % 900 < 200 ? 62 : page % 900, ",");
		user_fields(skewed(rows / 2 + 1));
		page_fields(page, searched, rows);
		put_number((int64_t) (scramble(page, 40) >> 1), ",");
		put_number(searched ? 1 + skewed(20) : 0, ",");
		put_number(chance(2) ? 1 + skewed(18) : 0, ",");
		put_number(skewed(9), ",");
		put(chance(10) ? "1," : "0,");
		put(chance(8) ? "1," : "0,");
		put(chance(1) ? "1," : "0,");
		put_number(skewed(600), ",");
		put_number(between(0, 999999999), ",");
		put_other_hit_fields();
	}
}
