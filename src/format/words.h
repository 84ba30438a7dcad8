/*
 * words.h
 *		What the words in a file mean, for headers, hints and inference.
 */
#ifndef SF_FORMAT_WORDS_H
#define SF_FORMAT_WORDS_H

extern bool sf_is_word(const char *text, uint32 len, const char *word);
extern bool sf_is_null_word(const char *text, uint32 len);
extern bool sf_says_total(const char *text, bool alone);
extern uint32 sf_hash_words(const char *name, size_t len);
extern bool sf_has_same_words(const char *name, size_t len, const char *wanted);

#endif
