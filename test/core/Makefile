# make check    builds each test_*.c with src/core under ASan and UBSan, and runs it; prints TAP
#
# For another CPU, set CC and CXX to its compilers, SANITIZE to nothing and RUN to its emulator.

BUILD ?= ../../build/core
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all
RUN ?=

.DEFAULT_GOAL := all
include core.mk

programs := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard test_*.c)))

.PHONY: all check
all: $(programs)

$(BUILD)/test_%: test_%.c $(core_objects) $(headers)
	$(CC) $(flags) $(LDFLAGS) -o $@ $< $(core_objects) -lm

check: $(programs)
	@status=0; for program in $(programs); do \
		$(RUN) $$program || { echo "not ok - $${program##*/} ended with status $$?"; status=1; }; \
	done; exit $$status
