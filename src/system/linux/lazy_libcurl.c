// Loading libcurl and what it needs would take a third of every start, and only a download uses it. These take the
// place of the functions that download.cpp calls.

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>

static void* library;

// The parentheses around a name keep curl.h's macro of that name from expanding.
#define REAL(name) ((__typeof__(&(name)))dlsym(library, #name))

CURLcode curl_global_init(long flags) {
  library = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  if (library != NULL) return REAL(curl_global_init)(flags);
  fprintf(stderr, "mkldoctor: %s\n", dlerror());
  return CURLE_FAILED_INIT;
}

CURL* curl_easy_init(void) { return REAL(curl_easy_init)(); }
void curl_easy_cleanup(CURL* curl) { REAL(curl_easy_cleanup)(curl); }
CURLcode curl_easy_perform(CURL* curl) { return REAL(curl_easy_perform)(curl); }
const char* curl_easy_strerror(CURLcode code) { return REAL(curl_easy_strerror)(code); }

// A long, a pointer and a curl_off_t are all passed as one 64-bit word.
_Static_assert(sizeof(void*) == sizeof(curl_off_t), "for 64-bit systems only");

CURLcode(curl_easy_setopt)(CURL* curl, CURLoption option, ...) {
  va_list arguments;
  va_start(arguments, option);
  void* value = va_arg(arguments, void*);
  va_end(arguments);
  return REAL(curl_easy_setopt)(curl, option, value);
}

CURLcode(curl_easy_getinfo)(CURL* curl, CURLINFO info, ...) {
  va_list arguments;
  va_start(arguments, info);
  void* value = va_arg(arguments, void*);
  va_end(arguments);
  return REAL(curl_easy_getinfo)(curl, info, value);
}
