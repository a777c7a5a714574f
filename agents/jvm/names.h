/* The JVM's signatures, as a Java programmer writes them. Free the results; NULL: no memory. */
#ifndef AGENTS_JVM_NAMES_H
#define AGENTS_JVM_NAMES_H

/*
 * The JVM's "modified UTF-8" spells a character above U+FFFF as two surrogates. Its two bytes for
 * U+0000 stay, as a C string has no other way to hold that.
 */
char *standard_copy(const char *modified_utf8);

/* "java/util/List", with or without ";" after it: "java.util.List" */
char *dotted_name(const char *class_name);

/* "java.util.List", "add", "(ILjava/lang/Object;)V": "java.util.List.add(int, Object)" */
char *readable_method_name(const char *class_name, const char *name, const char *signature);

/* "Ljava/util/Map$Entry;", "Map.java": "java/util/Map.java" */
char *source_path(const char *class_signature, const char *file_name);

#endif
