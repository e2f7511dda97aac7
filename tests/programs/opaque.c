/* Built like the stand-in driver: stripped, with no unwind tables. Its calls cause stray stops. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "blind.h"

/* Makes glibc longjmp. */
int lookUp(void) {
  volatile long padding[9] = {0};
  padding[3] = openBlindly("liboptional-part.so.1");
  return (int)padding[3];
}

/* Has a stand-in for the debugger, another process, send that thread SIGTRAP. */
static void notify(pid_t thread) {
  static int channel[2];
  if (channel[0] == 0) {
    const pid_t program = getpid();
    socketpair(AF_UNIX, SOCK_STREAM, 0, channel);
    if (fork() == 0) {
      close(channel[0]);
      while (read(channel[1], &thread, sizeof thread) > 0) {
        syscall(SYS_tgkill, program, thread, SIGTRAP);
        if (write(channel[1], "", 1) != 1) break;
      }
      _exit(0);
    }
  }
  char sent = 0;
  if (write(channel[0], &thread, sizeof thread) < 0 || read(channel[0], &sent, 1) != 1) abort();
}

static volatile pid_t idler;

static void* idle(void* nothing) {
  idler = (pid_t)syscall(SYS_gettid);
  for (;;) pause();
  return nothing;
}

static void startIdler(void) {
  pthread_t thread;
  if (idler == 0) pthread_create(&thread, 0, idle, 0);
  while (idler == 0) usleep(1000);
}

/* As a first CUDA call: loads a library, starts a thread, and gets the debugger's notification. */
int startUp(void) {
  dlopen("libm.so.6", RTLD_NOW);
  startIdler();
  notify((pid_t)syscall(SYS_gettid));
  return 0;
}

int disturbOtherThread(void) {
  startIdler();
  notify(idler);
  return 0;
}

/* With DISTURB=1, each call causes the next kind of stray stop. */
int disturb(void) {
  static int calls;
  startIdler();
  if (*getenv("DISTURB") != '1') return 0;
  if (++calls % 3 == 0) return lookUp();
  notify(calls % 3 == 1 ? (pid_t)syscall(SYS_gettid) : idler);
  return 0;
}
