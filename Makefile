EXTENSION = simd_fdw
MODULE_big = simd_fdw
DATA = simd_fdw--1.0.sql simd_fdw--1.0--1.1.sql simd_fdw--1.1--1.2.sql
PGFILEDESC = "simd_fdw - query, load and write CSV, JSON and log files"

top := $(dir $(firstword $(MAKEFILE_LIST)))
ifneq ($(top),./)
VPATH = $(top)
endif
sources := $(patsubst $(top)%,%,$(wildcard $(top)src/*.c $(top)src/*/*.c $(top)src/*/*.cpp))
objects := $(addsuffix .o,$(basename $(sort $(sources))))
OBJS = $(filter-out src/http/%,$(objects))

# The HTTP code is a library of its own, so that a server which never uses it never loads libcurl.
http_objects = $(filter src/http/%,$(objects))
http_library = simd_fdw_http$(DLSUFFIX)
EXTRA_CLEAN = $(http_library) $(http_objects)

topics := $(sort $(basename $(notdir $(wildcard $(top)sql/*.sql))))
REGRESS = setup $(filter-out setup teardown,$(topics)) teardown
REGRESS_OPTS = --encoding=UTF8 --no-locale

PG_CPPFLAGS = -I$(top)src
PG_CXXFLAGS = -std=c++17 -fno-exceptions -fno-rtti
SHLIB_LINK = -lzstd -llz4 -larchive -luchardet -lsimdjson -lxxhash -lpcre2-8 -lstdc++

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
ifneq ($(wildcard $(PGXS)),)
include $(PGXS)
else ifneq ($(MAKECMDGOALS),dist)
$(error $(PG_CONFIG) leads to no PGXS. Set PG_CONFIG, or on Debian or Ubuntu run: apt-get install postgresql-server-dev-all)
endif

# Yields "yes" if the compiler $(1) finds the header $(2).
has_header = $(shell $(1) $(CPPFLAGS) -E -include $(2) /dev/null >/dev/null 2>&1 && echo yes)
c_has = $(call has_header,$(CC) -x c,$(1))
cxx_has = $(call has_header,$(CXX) -x c++ -std=c++17,$(1))

# ISA-L inflates about three times as fast as zlib. "make with_isal=no" forces zlib.
ifndef with_isal
with_isal := $(call c_has,isa-l/igzip_lib.h)
endif
ifeq ($(with_isal),yes)
override CPPFLAGS += -DSF_USE_ISAL
SHLIB_LINK += -lisal
missing_inflater = $(if $(call c_has,isa-l/igzip_lib.h),,libisal-dev)
else
SHLIB_LINK += -lz
missing_inflater = $(if $(call c_has,zlib.h),,zlib1g-dev)
endif

# The splitter has a loop that is meant to be vectorized, which gcc before 12 does only on request.
src/core/kernel_%.o: override CFLAGS += $(CFLAGS_VECTORIZE)

# Only these files may use newer instructions; the CPU is asked before they are called.
ifeq ($(host_cpu),x86_64)
avx2_flags = -mavx2 -mbmi -mbmi2 -mpopcnt -mpclmul
avx512_flags = -mavx512f -mavx512bw -mavx512vl -mbmi -mbmi2 -mpopcnt -mpclmul
src/core/kernel_avx2.o src/core/parse_fields_avx2.o: override CFLAGS += $(avx2_flags)
src/core/kernel_avx2.bc src/core/parse_fields_avx2.bc: override BITCODE_CFLAGS += $(avx2_flags)
src/core/kernel_avx512.o: override CFLAGS += $(avx512_flags)
src/core/kernel_avx512.bc: override BITCODE_CFLAGS += $(avx512_flags)
src/core/kernel_avx512_vbmi2.o: override CFLAGS += $(avx512_flags) -mavx512vbmi2
src/core/kernel_avx512_vbmi2.bc: override BITCODE_CFLAGS += $(avx512_flags) -mavx512vbmi2
endif
override BITCODE_CXXFLAGS += $(PG_CXXFLAGS)

# A server that gcc built hands down flags and attributes that only gcc knows.
clang_flags = -Wno-unknown-warning-option -Wno-ignored-optimization-argument -Wno-ignored-attributes
override CFLAGS += $(if $(findstring clang,$(CC)),$(clang_flags))
override CXXFLAGS += $(if $(findstring clang,$(CXX)),$(clang_flags))

# PGXS tracks no headers, and makes no folders in a build outside the source tree.
$(objects) $(OBJS:.o=.bc): $(wildcard $(top)src/*.h $(top)src/*/*.h) | requirements object-folders

.PHONY: object-folders requirements dist install-http uninstall-http
object-folders:
	@mkdir -p $(sort $(dir $(objects)))

all: $(http_library)
$(http_library): $(http_objects)
	$(CC) $(CFLAGS) -shared -o $@ $^ $(LDFLAGS) $(LDFLAGS_SL) -lcurl -lexpat

install: install-http
install-http: $(http_library) installdirs
	$(INSTALL_SHLIB) $< '$(DESTDIR)$(pkglibdir)/'

uninstall: uninstall-http
uninstall-http:
	rm -f '$(DESTDIR)$(pkglibdir)/$(http_library)'

# These are expanded only by the rule below, so clean, uninstall and dist need no library.
missing_compilers = $(if $(call c_has,stdio.h),,gcc libc6-dev) $(if $(call cxx_has,cstdio),,g++)
missing_libraries = \
	$(if $(wildcard $(includedir_server)/postgres.h),,postgresql-server-dev-$(MAJORVERSION)) \
	$(if $(call c_has,simde/simde-common.h),,libsimde-dev) \
	$(if $(call cxx_has,fast_float/fast_float.h),,libfast-float-dev) \
	$(if $(call c_has,zstd.h),,libzstd-dev) \
	$(if $(call c_has,lz4frame.h),,liblz4-dev) \
	$(if $(call c_has,archive.h),,libarchive-dev) \
	$(if $(call c_has,uchardet/uchardet.h),,libuchardet-dev) \
	$(if $(call c_has,xxhash.h),,libxxhash-dev) \
	$(if $(call c_has,curl/curl.h),,libcurl4-openssl-dev) \
	$(if $(call c_has,expat.h),,libexpat1-dev) \
	$(if $(call has_header,$(CC) -x c -DPCRE2_CODE_UNIT_WIDTH=8,pcre2.h),,libpcre2-dev) \
	$(if $(call cxx_has,simdjson.h),,libsimdjson-dev) \
	$(missing_inflater)
lacks_clang = $(and $(filter yes,$(with_llvm)),$(if $(shell command -v $(firstword $(CLANG))),,yes))
stop_for = $(if $(1),$(error Something that the build needs is missing. On Debian or Ubuntu, run: apt-get install $(1)))

requirements:
	$(call stop_for,$(or $(strip $(missing_compilers)),$(strip $(missing_libraries))))
	$(if $(lacks_clang),$(error LLVM bitcode needs $(CLANG). Install $(notdir $(CLANG)), or run make with_llvm=no))
	@:

# The archive for PGXN, made of the last commit.
release = $(EXTENSION)-$(shell sed -n 's/^  "version": "\(.*\)",$$/\1/p' $(top)META.json)
dist:
	git -C $(top) archive --prefix=$(release)/ -o '$(CURDIR)/$(release).zip' HEAD
