/* The JVM's signatures, as a Java programmer writes them. Free the results; NULL: no memory. */
#ifndef AGENTS_JVM_NAMES_H
#define AGENTS_JVM_NAMES_H

/* "Ljava/lang/String;", "join", "([Ljava/lang/Object;I)V": "java.lang.String.join(Object[], int)"
 */
char *readable_method_name(const char *class_signature, const char *name, const char *signature);

/* "Ljava/util/Map$Entry;", "Map.java": "java/util/Map.java" */
char *source_path(const char *class_signature, const char *file_name);

#endif
