# make run [SECONDS=60] [TARGETS=fuzz_parse_values] [FLAGS=-seed=1]    runs each fuzz_*.c under libFuzzer
#
# Corpora and failing inputs are kept in $(BUILD). NAME.dict, if there is one, is NAME's dictionary.
# in_server.c needs a server, and is run by scripts/fuzz.

BUILD ?= ../../build/fuzz
SECONDS ?= 60
TARGETS ?= $(basename $(sort $(wildcard fuzz_*.c)))

CC = clang
CXX = clang++
SANITIZE = -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.DEFAULT_GOAL := all
include ../core/core.mk

runs := $(addprefix run-,$(TARGETS))

.PHONY: all run $(runs)
all: $(addprefix $(BUILD)/,$(TARGETS))
run: $(runs)

$(BUILD)/fuzz_%: fuzz_%.c $(core_objects) $(headers)
	$(CC) $(flags) -fsanitize=fuzzer $(LDFLAGS) -o $@ $< $(core_objects) -lm

# The walk over simdjson is the one parser outside src/core.
$(BUILD)/json_walk.o: $(top)/src/format/json_walk.cpp $(headers) | $(BUILD)
	$(CXX) $(flags) -std=c++17 -fno-exceptions -fno-rtti -fno-sanitize=vptr -c -o $@ $<

$(BUILD)/fuzz_json: fuzz_json.c $(BUILD)/json_walk.o $(core_objects) $(headers)
	$(CC) $(flags) -fsanitize=fuzzer $(LDFLAGS) -o $@ $< $(filter %.o,$^) -lm -lsimdjson -lstdc++

$(runs): run-%: $(BUILD)/%
	mkdir -p $<.corpus
	$< $(FLAGS) -max_total_time=$(SECONDS) -artifact_prefix=$<- $(addprefix -dict=,$(wildcard $*.dict)) $<.corpus
