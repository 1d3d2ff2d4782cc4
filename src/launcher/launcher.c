// Starts mkldoctor on a machine whose library path is broken. Being static, this program ignores the loader's
// variables. It renames them, so that they cannot affect the program proper, which reads them under the new names.

#include <linux/errno.h>
#include <linux/fcntl.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "bare_process.h"

static size_t length_of(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

/// Gives the new end.
static char* append(char* end, const char* text) {
  while ((*end = *text++) != '\0') ++end;
  return end;
}

static bool starts_with(const char* text, const char* start) {
  while (*start != '\0' && *text == *start) ++text, ++start;
  return *start == '\0';
}

static void print(const char* text) { system_call(SYS_write, 2, (long)text, (long)length_of(text), 0); }

static int fail(const char* what, const char* file, long result) {
  print(what);
  print(file);
  print(result == -ENOENT   ? ": No such file or directory\n"
        : result == -EACCES ? ": Permission denied\n"
        : result == -E2BIG  ? ": Argument list too long\n"
        : result == -ENOMEM ? ": Cannot allocate memory\n"
                            : ": it is damaged, or the system refuses it\n");
  return 2;
}

int launch(char** arguments, char** variables) {
  static const char from_here[] = "/../libexec/mkldoctor/mkldoctor";
  static char program[PATH_MAX + sizeof from_here];
  long slash = system_call(SYS_readlinkat, AT_FDCWD, (long)"/proc/self/exe", (long)program, PATH_MAX);
  if (slash < 0) return fail("mkldoctor: cannot find its own files through ", "/proc/self/exe", slash);
  while (slash > 0 && program[slash] != '/') --slash;
  append(program + slash, from_here);

  static const char saved[] = "MKLDOCTOR_SAVED_";
  for (char** variable = variables; *variable != NULL; ++variable) {
    if (!starts_with(*variable, "LD_LIBRARY_PATH=") && !starts_with(*variable, "LD_PRELOAD=") &&
        !starts_with(*variable, "LD_AUDIT="))
      continue;
    char* renamed = __builtin_alloca(sizeof saved + length_of(*variable));
    append(append(renamed, saved), *variable);
    *variable = renamed;
  }
  return fail("mkldoctor: cannot start ", program,
              system_call(SYS_execve, (long)program, (long)arguments, (long)variables, 0));
}
