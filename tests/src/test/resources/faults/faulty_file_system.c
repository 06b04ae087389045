/*
 * A library that is preloaded into a node. It maintains a copy of the node's data directory that
 * holds only what would survive a power loss. Only a sync updates the copy, so it lacks every write
 * (including through mmap) that no sync has followed. PowerLossSimulator.java reads the copy.
 *
 *   $FAULTY_FS_ROOT          a mount point whose inode numbers are never reused, as on tmpfs
 *   $FAULTY_FS_ROOT/.links/N hard links to the synced entries of directory N. They keep the inode
 *                            of a deleted file, which a power loss can bring back
 *   $FAULTY_FS_STATE/N       the synced content of the file with inode N
 *   $FAULTY_FS_STATE/N.dir   the synced entries of directory N: lines of "d|f INODE NAME"
 *   $FAULTY_FS_STATE/fail    the next sync removes this file and fails with EIO
 *   $FAULTY_FS_STATE/hang    while this file exists, every sync blocks
 *   $FAULTY_FS_STATE/syncs   one byte for each sync so far
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each sync is delayed, so that a crash often occurs between a write and its sync. */
#define SYNC_MICROS 1000

static pthread_mutex_t sync_mutex = PTHREAD_MUTEX_INITIALIZER;
static dev_t root_device;
static int root_fd, state_fd;

static int check_result(int result) {
  if (result < 0) {
    perror("faulty_file_system.c");
    abort();
  }
  return result;
}

__attribute__((constructor)) static void init_library(void) {
  struct stat root;
  root_fd = check_result(open(getenv("FAULTY_FS_ROOT"), O_PATH | O_CLOEXEC));
  check_result(fstat(root_fd, &root));
  root_device = root.st_dev;
  state_fd = check_result(open(getenv("FAULTY_FS_STATE"), O_PATH | O_CLOEXEC));
}

static int open_state_file(const char *name, int flags) {
  return check_result(openat(state_fd, name, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0600));
}

/* The caller's descriptor may be write-only, and its position must not move. */
static int reopen_read_only(int fd) {
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  return check_result(open(path, O_RDONLY | O_CLOEXEC));
}

static int open_copy(const struct stat *file) {
  char name[32];
  snprintf(name, sizeof name, "%lu", file->st_ino);
  return open_state_file(name, 0);
}

/* A crash during the copy leaves a mix of old and new data, as it would on a real disk. */
static void copy_content(int fd, const struct stat *file) {
  int source = reopen_read_only(fd), target = open_copy(file);
  off_t size = 0;
  while (check_result(sendfile(target, source, &size, 1 << 20)) > 0) {
  }
  check_result(ftruncate(target, size));
  close(source);
  close(target);
}

/* Deletes the links of a replaced listing, and the copies of the files that only they kept. */
static void delete_old_links(void) {
  int fd = openat(root_fd, ".links/old", O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    return;
  }
  DIR *links = fdopendir(fd);
  for (struct dirent *entry; (entry = readdir(links));) {
    struct stat file;
    if (entry->d_name[0] != '.' && fstatat(fd, entry->d_name, &file, 0) == 0) {
      unlinkat(fd, entry->d_name, 0);
      if (file.st_nlink == 1) {
        unlinkat(state_fd, entry->d_name, 0);
      }
    }
  }
  closedir(links);
  unlinkat(root_fd, ".links/old", AT_REMOVEDIR);
}

/* The old links stay until the new listing has replaced the one that needs them. */
static void copy_entries(int fd, const struct stat *directory) {
  char links[32], link[64];
  snprintf(links, sizeof links, ".links/%lu", directory->st_ino);
  mkdirat(root_fd, ".links", 0700);
  renameat(root_fd, links, root_fd, ".links/old");
  mkdirat(root_fd, links, 0700);
  DIR *source = fdopendir(reopen_read_only(fd));
  int target = open_state_file("listing.tmp", O_TRUNC);
  for (struct dirent *entry; (entry = readdir(source));) {
    if (entry->d_name[0] != '.') {
      dprintf(target, "%c %lu %s\n", entry->d_type == DT_DIR ? 'd' : 'f', entry->d_ino,
              entry->d_name);
      snprintf(link, sizeof link, "%s/%lu", links, entry->d_ino);
      /* This fails for a directory, and for a file that another thread has just deleted. */
      (void)!linkat(fd, entry->d_name, root_fd, link, 0);
    }
  }
  closedir(source);
  close(target);
  char name[32];
  snprintf(name, sizeof name, "%lu.dir", directory->st_ino);
  check_result(renameat(state_fd, "listing.tmp", state_fd, name));
  delete_old_links();
}

static int is_under_root(int fd, struct stat *file) {
  return syscall(SYS_fstat, fd, file) == 0 && file->st_dev == root_device;
}

static int inject_sync_fault(void) {
  int count = open_state_file("syncs", O_APPEND);
  check_result(write(count, ".", 1));
  close(count);
  do {
    usleep(SYNC_MICROS);
  } while (faccessat(state_fd, "hang", F_OK, 0) == 0);
  if (unlinkat(state_fd, "fail", 0) != 0) {
    return 0;
  }
  errno = EIO;
  return 1;
}

int fsync(int fd) {
  struct stat file;
  if (!is_under_root(fd, &file)) {
    return syscall(SYS_fsync, fd);
  }
  if (inject_sync_fault()) {
    return -1;
  }
  pthread_mutex_lock(&sync_mutex);
  (S_ISDIR(file.st_mode) ? copy_entries : copy_content)(fd, &file);
  pthread_mutex_unlock(&sync_mutex);
  return 0;
}

int fdatasync(int fd) { return fsync(fd); }

/* LMDB commits with a write through O_DSYNC, which syncs only the written bytes. */
ssize_t pwrite(int fd, const void *bytes, size_t count, off_t offset) {
  struct stat file;
  ssize_t written = syscall(SYS_pwrite64, fd, bytes, count, offset);
  if (written <= 0 || !(fcntl(fd, F_GETFL) & O_DSYNC) || !is_under_root(fd, &file)) {
    return written;
  }
  if (inject_sync_fault()) {
    return -1;
  }
  int target = open_copy(&file);
  check_result(syscall(SYS_pwrite64, target, bytes, written, offset));
  close(target);
  return written;
}

ssize_t pwrite64(int fd, const void *bytes, size_t count, off64_t offset) {
  return pwrite(fd, bytes, count, offset);
}
