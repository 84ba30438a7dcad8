EXTENSION = simd_fdw
MODULE_big = simd_fdw
DATA = simd_fdw--1.0.sql
PGFILEDESC = "simd_fdw - query CSV and text files in place"

top := $(dir $(firstword $(MAKEFILE_LIST)))
ifneq ($(top),./)
VPATH = $(top)
endif
sources := $(patsubst $(top)%,%,$(wildcard $(top)src/*.c $(top)src/*/*.c $(top)src/*/*.cpp))
OBJS = $(addsuffix .o,$(basename $(sort $(sources))))

topics := $(sort $(basename $(notdir $(wildcard $(top)sql/*.sql))))
REGRESS = setup $(filter-out setup teardown,$(topics)) teardown
REGRESS_OPTS = --encoding=UTF8 --no-locale

PG_CPPFLAGS = -I$(top)src
PG_CXXFLAGS = -std=c++17 -fno-exceptions -fno-rtti
SHLIB_LINK = -lzstd -llz4

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

has_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo yes)

# ISA-L inflates about three times as fast as zlib. "make with_isal=no" forces zlib.
ifndef with_isal
with_isal := $(call has_header,isa-l/igzip_lib.h)
endif
ifeq ($(with_isal),yes)
override CPPFLAGS += -DSF_USE_ISAL
SHLIB_LINK += -lisal
else
SHLIB_LINK += -lz
endif

# Only these files may use newer instructions; the CPU is asked before they are called.
ifeq ($(host_cpu),x86_64)
src/core/kernel_avx2.o: override CFLAGS += -mavx2 -mbmi -mbmi2 -mpopcnt -mpclmul
src/core/kernel_avx512.o: override CFLAGS += -mavx512f -mavx512bw -mbmi -mbmi2 -mpopcnt -mpclmul
endif

# PGXS tracks no headers, and makes no folders in a build outside the source tree.
$(OBJS): $(wildcard $(top)src/*.h $(top)src/*/*.h) | object-folders
$(OBJS:.o=.bc): | object-folders

.PHONY: object-folders
object-folders:
	@mkdir -p $(sort $(dir $(OBJS)))
