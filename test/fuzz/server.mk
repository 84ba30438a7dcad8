# Is read after the extension's own Makefile, and links in_server.c and libFuzzer into it.

override CC = clang
override CXX = clang++
override CXXFLAGS += $(clang_flags)

# The folders that inference and hints run through. The kernels have fuzzers of their own.
watched := $(foreach folder,core common store input format column sniff infer,src/$(folder)/%)
kernels = src/core/kernel_% src/core/parse_fields_%
$(filter-out $(kernels),$(filter $(watched),$(OBJS))): \
	override CFLAGS += -fsanitize=address,fuzzer-no-link

wrapped = palloc palloc0 repalloc repalloc_huge pstrdup pnstrdup \
	MemoryContextAlloc MemoryContextAllocZero MemoryContextAllocHuge

# ASan's runtime is loaded first, and has stand-ins for libFuzzer's callbacks that must not be used.
SHLIB_LINK += in_server.o $(wrapped:%=-Wl,--wrap=%) -Wl,-Bsymbolic -lm \
	$(shell clang -print-file-name=libclang_rt.fuzzer_no_main-$(host_cpu).a)

$(shlib): in_server.o

in_server.o: $(top)test/fuzz/in_server.c
	$(COMPILE.c) $(CFLAGS_SL) -o $@ $<
