# shellcheck shell=bash
# Counts the "ok" and "not ok" lines of test programs.
# shellcheck disable=SC2154 # the caller sets logs

passed=0
failed=0

# run_suite NAME COMMAND...: runs the command, counts its results, and keeps its output in
# $logs/NAME.log. One that fails without saying "not ok", or tests nothing, counts as one failure.
run_suite() {
	local name=$1 log=$logs/$1.log began=$SECONDS status=0 good bad skipped
	shift
	"$@" >"$log" 2>&1 </dev/null || status=$?
	read -r good bad skipped < <(LC_ALL=C awk '
		/^ok .*# *[Ss][Kk][Ii][Pp]/ || /^1\.\.0 *# *[Ss][Kk][Ii][Pp]/ { skipped++; next }
		/^ok / { good++ }
		/^not ok/ { bad++ }
		END { print good + 0, bad + 0, skipped + 0 }' "$log")
	if ((bad == 0 && (status != 0 || good + skipped == 0))); then
		echo "not ok - $name ended with status $status after $good tests" >>"$log"
		bad=1
	fi
	if ((bad > 0)); then
		grep -av '^ok ' "$log" | sed -n 1,300p
		echo "(all of it is in $log)"
	fi
	printf '%-14s %5d ok, %d not ok, %d skipped, %d s\n' "$name" "$good" "$bad" "$skipped" \
		$((SECONDS - began))
	passed=$((passed + good)) failed=$((failed + bad))
}

# Prints the closing line, and fails unless tests ran and all of them passed.
print_total() {
	echo "$passed passed, $failed failed"
	((failed == 0 && passed > 0))
}
