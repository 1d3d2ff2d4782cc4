// A program's start and its system calls, without the C library, which would add 700 KB to the launcher.

#pragma once

#include <sys/syscall.h>

/// Gives the exit status.
int launch(char** arguments, char** variables);

#if defined(__x86_64__)

/// Gives minus the error's number for a failure.
static inline long system_call(long number, long first, long second, long third, long fourth) {
  register long r10 __asm__("r10") = fourth;
  __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third), "r"(r10) : "rcx", "r11", "memory");
  return number;
}

__asm__(".text\n.globl _start\n_start: xor %ebp, %ebp\nmov %rsp, %rdi\ncall begin");

#elif defined(__aarch64__)

static inline long system_call(long number, long first, long second, long third, long fourth) {
  register long x8 __asm__("x8") = number;
  register long x0 __asm__("x0") = first;
  register long x1 __asm__("x1") = second;
  register long x2 __asm__("x2") = third;
  register long x3 __asm__("x3") = fourth;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return x0;
}

__asm__(".text\n.globl _start\n_start: mov x29, 0\nmov x0, sp\nbl begin");

#else
#error "mkldoctor runs on x86-64 and 64-bit Arm"
#endif

/// The kernel leaves the count of arguments on the stack, then the arguments, a null, and the variables.
__attribute__((used)) static void begin(long* stack) {
  char** arguments = (char**)(stack + 1);
  system_call(SYS_exit_group, launch(arguments, arguments + stack[0] + 1), 0, 0, 0);
}
