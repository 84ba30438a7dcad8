# Usage: awk -f ungated.awk sql/NAME.sql NAME.out
#
# Prints a regression test's output without what may differ where SF_SERVER_IS_TESTED is false:
# the result of a statement whose last line ends in "-- gated", or some columns of it if that is
# "-- gated column N" or "-- gated from column N". Errors and notices stay, without the context that
# the batch insert adds. The line "-- All of this is gated." leaves nothing.

BEGIN { FS = OFS = "|" }

NR == FNR {
	if ($0 == "-- All of this is gated.")
		exit
	is_input[$0] = $0 != ""
	next
}

is_input[$0] {
	is_left_out = /-- gated$/
	is_range = /-- gated from/
	column = /-- gated (from )?column [0-9]+$/ && match($0, /[0-9]+$/) ? substr($0, RSTART) + 0 : 0
}

is_input[$0] || /^(ERROR|WARNING|NOTICE):/ { print; next }
column && /^-+(\+-+)*$/ || /^CONTEXT:  row from file/ { next }
column && column <= NF { for (i = column; i <= (is_range ? NF : column); i++) $i = "" }
!is_left_out
