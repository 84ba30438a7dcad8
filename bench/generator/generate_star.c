/* The star schema of the reports suite. Its columns are declared in topics/reports.py. */
#include <string.h>
#include <time.h>

#include "generate.h"

#define START_OF_2021 1609459200
#define DAYS (4 * 365)
#define ITEMS 18000

/* Writes a number, and the text after it. */
static void
put_key(int64_t value, const char *after)
{
	put_digits(value, 1);
	put(after);
}

/* Writes an amount of money, and the text after it. */
static void
put_cents(int64_t cents, const char *after)
{
	put_key(cents / 100, ".");
	put_digits(cents % 100, 2);
	put(after);
}

/* The sales of one channel, in order of days. There is a customer for every 20 rows of a shop. */
static void
put_sales(int64_t rows, int64_t customers)
{
	put("day_id,item_id,customer_id,branch_id,ticket,quantity,price,paid,cost\n");
	for (int64_t row = 0; row < rows; row++)
	{
		int64_t item = between(1, between(1, ITEMS));
		int64_t quantity = between(1, 20);
		int64_t price = 100 + item * 7919 % 20000;

		put_key(1 + row * DAYS / rows, ",");
		put_key(item, ",");
		if (between(0, 49) > 0)
			put_digits(between(1, customers), 1);
		put(",");
		put_key(between(1, 40), ",");
		put_key(row / 3, ",");
		put_key(quantity, ",");
		put_cents(price, ",");
		put_cents(quantity * price * between(60, 100) / 100, ",");
		put_cents(quantity * price * between(40, 70) / 100, "\n");
	}
}

static void
put_days(void)
{
	put("day_id,day,year,quarter,month,week\n");
	for (int day = 0; day < DAYS; day++)
	{
		time_t moment = START_OF_2021 + (time_t) day * SECONDS_A_DAY;
		const struct tm *parts = gmtime(&moment);
		char spelled[40];

		strftime(spelled, sizeof(spelled), "%F,%Y", parts);
		printf("%d,%s,%d,%d,%d\n", day + 1, spelled, parts->tm_mon / 3 + 1, parts->tm_mon + 1,
			   day / 7 + 1);
	}
}

static void
put_items(void)
{
	static const char *const departments[] = {"Books", "Garden", "Home",  "Music",
											  "Shoes", "Sports", "Tools", "Toys"};

	put("item_id,department,class,brand\n");
	for (int item = 1; item <= ITEMS; item++)
	{
		printf("%d,%s", item, ONE_OF(departments));
		printf(",class %d", (int) between(1, 12));
		printf(",brand %d\n", (int) between(1, 300));
	}
}

static void
put_customers(int64_t rows)
{
	put("customer_id,name,state,birth_year\n");
	for (int64_t customer = 1; customer <= rows; customer++)
	{
		put_key(customer, ",Customer ");
		put_key(between(100000, 999999), ",state ");
		put_key(between(1, 50), ",");
		put_key(between(1940, 2005), "\n");
	}
}

/* Writes a file of the schema; false if it has no such shape. The web sells half as much. */
bool
put_star(const char *shape, int64_t rows)
{
	if (strcmp(shape, "shop-sales") == 0)
		put_sales(rows, rows / 20 + 1);
	else if (strcmp(shape, "web-sales") == 0)
	{
		value_seed++;
		put_sales(rows, rows / 10 + 1);
	}
	else if (strcmp(shape, "days") == 0)
		put_days();
	else if (strcmp(shape, "items") == 0)
		put_items();
	else if (strcmp(shape, "customers") == 0)
		put_customers(rows);
	else
		return false;
	return true;
}
