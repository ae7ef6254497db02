// Writes the free memory into the kernel's trace every 10 ms, beside the signals that the kernel records there.
// It is in C so that it can be locked in RAM, and go on reading while everything else waits for swap.
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static long kib_of(const char *meminfo, const char *name) { return atol(strstr(meminfo, name) + strlen(name)); }

int main(void) {
  struct sched_param first = {.sched_priority = 1};
  int meminfo = open("/proc/meminfo", O_RDONLY);
  int trace = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
  if (meminfo < 0 || trace < 0 || mlockall(MCL_CURRENT | MCL_FUTURE) || sched_setscheduler(0, SCHED_FIFO, &first)) {
    perror("gauge");
    return 1;
  }
  static char text[4096];
  while (pread(meminfo, text, sizeof text - 1, 0) > 0) {
    dprintf(trace, "memory %ld %ld\n", kib_of(text, "MemAvailable:"), kib_of(text, "SwapFree:"));
    usleep(10000);
  }
  return 1;
}
