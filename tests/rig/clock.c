/* Preloaded into a test's child, it shifts the clocks that this process alone sees.
 * The file that $SHIFTED_CLOCK names has two numbers of seconds: for the wall clock, and for the
 * monotonic one. The test may change them at any time. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static int64_t none[2];
static volatile int64_t *shifts = none;

__attribute__((constructor)) static void map_shifts(void) {
    int file = open(getenv("SHIFTED_CLOCK"), O_RDONLY);
    shifts = mmap(NULL, sizeof none, PROT_READ, MAP_SHARED, file, 0);
    close(file);
}

static int64_t shift(clockid_t clock) {
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) return shifts[0];
    return clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE ? shifts[1] : 0;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int failed = syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += shift(clock);
    return failed;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    int failed = syscall(SYS_gettimeofday, now, zone);
    now->tv_sec += shifts[0];
    return failed;
}

time_t time(time_t *out) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return out ? *out = now.tv_sec : now.tv_sec;
}

/* Python waits until a time, which the kernel must get unshifted. */
#define REAL(name) ((typeof(&name))dlsym(RTLD_NEXT, #name))
#define UNSHIFTED(clock, at) \
    &(struct timespec){at->tv_sec > shift(clock) ? at->tv_sec - shift(clock) : 0, at->tv_nsec}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *at, struct timespec *left) {
    return REAL(clock_nanosleep)(clock, flags, flags ? UNSHIFTED(clock, at) : at, left);
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *at) {
    return REAL(sem_clockwait)(semaphore, clock, UNSHIFTED(clock, at));
}

int pthread_cond_timedwait(pthread_cond_t *event, pthread_mutex_t *lock, const struct timespec *at) {
    clockid_t clock = at->tv_sec > 1000000000 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return REAL(pthread_cond_timedwait)(event, lock, UNSHIFTED(clock, at));
}
