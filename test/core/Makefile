# make check    builds each test_*.c with src/core and runs it, in three ways; prints TAP
#
#   check-native    under ASan and UBSan, with the kernels that this CPU has
#   check-emulated  the splitter again with every kernel, through SIMDe's emulation
#   check-arm       for 64-bit ARM with its NEON kernel, under qemu

BUILD ?= ../../build/core
SANITIZE ?= -fsanitize=address,undefined -fno-sanitize-recover=all
RUN ?=

.DEFAULT_GOAL := all
include core.mk

TESTS ?= $(basename $(sort $(wildcard test_*.c)))
programs := $(addprefix $(BUILD)/,$(TESTS))

.PHONY: all check check-native check-emulated check-arm
all: $(programs)

$(BUILD)/test_%: test_%.c $(core_objects) $(headers)
	$(CC) $(flags) $(LDFLAGS) -o $@ $< $(core_objects) -lm

check: check-native check-emulated check-arm

check-emulated:
	@$(MAKE) check-native BUILD=$(BUILD)/emulated EMULATE=yes SANITIZE= TESTS="test_shortcuts test_split"

check-arm:
	@$(MAKE) check-native BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
		CPPFLAGS="-idirafter /usr/include" SANITIZE= LDFLAGS=-static RUN=qemu-aarch64

check-native: $(programs)
	@status=0; for program in $(programs); do \
		$(RUN) $$program || { echo "not ok - $${program##*/} ended with status $$?"; status=1; }; \
	done; exit $$status
