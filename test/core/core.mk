# Compiles src/core on its own into $(BUILD). The includer sets CC, CXX and SANITIZE.

top := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))/../..)

CFLAGS ?= -O1 -g
flags = $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -Wall -Wextra -Wno-unused-parameter -I$(top)/src \
	-D_GNU_SOURCE -DSF_COUNT_GENERAL_BLOCKS -DGROUP_BLOCKS=3

core_sources := $(wildcard $(top)/src/core/*.c $(top)/src/core/*.cpp)
core_objects := $(patsubst %,$(BUILD)/%.o,$(basename $(notdir $(core_sources))))
headers := $(wildcard $(top)/src/core/*.h $(top)/test/core/*.h $(top)/test/fuzz/*.h)

# With EMULATE set, all kernels are built on SIMDe's plain C, whatever the CPU has.
ifdef EMULATE
flags += -DSF_ALL_KERNELS -DSIMDE_NO_NATIVE -Wno-psabi
else ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
$(BUILD)/kernel_avx2.o $(BUILD)/parse_fields_avx2.o: flags += -mavx2 -mbmi -mbmi2 -mpopcnt -mpclmul
$(BUILD)/kernel_avx512.o $(BUILD)/kernel_avx512_vbmi2.o: flags += \
	-mavx512f -mavx512bw -mavx512vl -mbmi -mbmi2 -mpopcnt -mpclmul
$(BUILD)/kernel_avx512_vbmi2.o: flags += -mavx512vbmi2
endif

$(BUILD)/%.o: $(top)/src/core/%.c $(headers) | $(BUILD)
	$(CC) $(flags) -c -o $@ $<

$(BUILD)/%.o: $(top)/src/core/%.cpp $(headers) | $(BUILD)
	$(CXX) $(flags) -std=c++17 -fno-exceptions -fno-rtti -c -o $@ $<

$(BUILD):
	mkdir -p $@

.SECONDARY: $(core_objects)
