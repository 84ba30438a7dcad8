// A shell for ClickHouse's embedded build, as sessions.py expects one: clickhouse_shell.js THREADS.
// It runs the statements before each ".print 'TEXT'" line, prints csv, and exits on an error.
const readline = require("node:readline");
const { Session } = require("chdb");

const threads = process.argv[2];
const session = new Session();
session.query(`SET max_threads = ${threads}, max_parsing_threads = ${threads},
    use_cache_for_count_from_files = 0, input_format_csv_trim_whitespaces = 0,
    input_format_csv_detect_header = 0, format_csv_allow_single_quotes = 0,
    join_use_nulls = 1, aggregate_functions_null_for_empty = 1, session_timezone = 'UTC'`);

function answer(statements) {
  return session.query(statements, "CSV").replace(/(?<=^|,)\\N(?=,|$)/gm, "");
}

async function main() {
  let statements = "";
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const end = /^\.print '(.*)'$/.exec(line);
    if (end) {
      process.stdout.write(`${answer(statements)}${end[1]}\n`);
      statements = "";
    } else {
      statements += `${line}\n`;
    }
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
