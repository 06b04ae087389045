/*
 * Usage: delay_packets DEVICE MILLIS
 *
 * Holds each packet that is routed to the TUN device for MILLIS, and then returns it to the kernel.
 * It stands in for netem, which many kernels for virtual machines lack.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/if.h>
#include <linux/if_tun.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/queue.h>
#include <time.h>
#include <unistd.h>

struct packet {
  STAILQ_ENTRY(packet) next;
  long due_millis;
  ssize_t size;
  char bytes[];
};

static long get_millis(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int main(int argument_count, char **arguments) {
  if (argument_count != 3) {
    errx(2, "usage: delay_packets DEVICE MILLIS");
  }
  struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};
  strncpy(request.ifr_name, arguments[1], IFNAMSIZ - 1);
  struct pollfd device = {.fd = open("/dev/net/tun", O_RDWR), .events = POLLIN};
  if (device.fd < 0 || ioctl(device.fd, TUNSETIFF, &request) < 0) {
    err(1, "cannot attach to %s", arguments[1]);
  }
  STAILQ_HEAD(, packet) queue = STAILQ_HEAD_INITIALIZER(queue);
  for (;;) {
    struct packet *oldest = STAILQ_FIRST(&queue);
    long wait_millis = oldest ? oldest->due_millis - get_millis() : -1;
    if (oldest && wait_millis <= 0) {
      if (write(device.fd, oldest->bytes, oldest->size) < 0) {
        err(1, "write");
      }
      STAILQ_REMOVE_HEAD(&queue, next);
      free(oldest);
    } else if (poll(&device, 1, wait_millis) > 0) {
      static char buffer[1 << 16];
      ssize_t size = read(device.fd, buffer, sizeof buffer);
      struct packet *packet = size < 0 ? NULL : malloc(sizeof *packet + size);
      if (!packet) {
        err(1, "read");
      }
      packet->due_millis = get_millis() + atol(arguments[2]);
      packet->size = size;
      memcpy(packet->bytes, buffer, size);
      STAILQ_INSERT_TAIL(&queue, packet, next);
    }
  }
}
