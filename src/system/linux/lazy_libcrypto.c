// Loading libcrypto would slow every start, and few commands need a digest. These take the place of what is used of it.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef unsigned char* Digest(const unsigned char* bytes, size_t size, unsigned char* digest);

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): these are libcrypto's exports
unsigned char* SHA256(const unsigned char* bytes, size_t size, unsigned char* digest) {
  void* library = dlopen("libcrypto.so.3", RTLD_NOW | RTLD_LOCAL);
  if (library != NULL) return ((Digest*)dlsym(library, "SHA256"))(bytes, size, digest);
  fprintf(stderr, "mkldoctor: %s\n", dlerror());
  return NULL;
}

// libarchive calls these only once it has a zip file's passphrase, and it is never given one.
#define NEVER_CALLED(name) \
  void name(void) { abort(); }

NEVER_CALLED(EVP_CIPHER_CTX_free)
NEVER_CALLED(EVP_CIPHER_CTX_new)
NEVER_CALLED(EVP_EncryptInit_ex)
NEVER_CALLED(EVP_EncryptUpdate)
NEVER_CALLED(EVP_MAC_CTX_free)
NEVER_CALLED(EVP_MAC_CTX_new)
NEVER_CALLED(EVP_MAC_fetch)
NEVER_CALLED(EVP_MAC_final)
NEVER_CALLED(EVP_MAC_free)
NEVER_CALLED(EVP_MAC_init)
NEVER_CALLED(EVP_MAC_update)
NEVER_CALLED(EVP_aes_128_ecb)
NEVER_CALLED(EVP_aes_192_ecb)
NEVER_CALLED(EVP_aes_256_ecb)
NEVER_CALLED(OPENSSL_cleanse)
NEVER_CALLED(PKCS5_PBKDF2_HMAC_SHA1)
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
