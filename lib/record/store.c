#include "lib/record/store.h"

#include "lib/arch/x86_64/page.h"
#include "lib/base/text.h"
#include "lib/os/file.h"
#include "lib/os/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A process that can no longer reach the file cannot lengthen it, so the others keep it this much
 * longer than its records. */
#define HEADROOM (8 * FP_MIB)
/* Mapped ahead, for a process that runs out of address space. */
#define MAP_AHEAD (256 * FP_KIB)

static const struct fp_file_header empty = FP_EMPTY_FILE;

static int open_file(const char *path, int flags)
{
	return fp_file_open(path, O_RDWR | O_NOFOLLOW | flags);
}

/* Going past it would raise SIGXFSZ in the program. */
static uint64_t file_size_limit(void)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

static void lengthen(struct fp_store *store, size_t needed)
{
	uint64_t capacity = store->header->capacity;
	uint64_t limit = file_size_limit();
	uint64_t wanted = FP_MIN(needed + 2 * HEADROOM, limit);
	int fd = wanted > capacity ? open_file(store->path, 0) : -1;

	if (fd < 0)
		return;
	/* Unlike ftruncate(), this cannot undo another process's work. */
	if (posix_fallocate(fd, (off_t)wanted - 1, 1) == 0)
		while (capacity < wanted &&
		       !atomic_compare_exchange_weak(&store->header->capacity, &capacity, wanted))
			;
	fp_file_close(fd);
}

static bool read_header(int fd, struct fp_file_header *header)
{
	errno = EINVAL;
	return fp_file_read(fd, header, sizeof(*header), 0) == sizeof(*header) &&
	       header->magic == FP_FILE_MAGIC;
}

static bool map_file(struct fp_store *store, int fd)
{
	struct fp_file_header header;

	while (flock(fd, LOCK_SH) != 0 && errno == EINTR)
		;
	if (!read_header(fd, &header))
		return false;

	/* Over memory of our own, which the leak scan leaves out. */
	size_t size = fp_align_up(header.used + MAP_AHEAD, FP_PAGE);
	void *start = fp_memory_map(size);
	errno = ENOMEM;
	if (!start)
		return false;
	if (mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) ==
	    MAP_FAILED) {
		fp_memory_unmap(start, size);
		return false;
	}
	/* Reading ahead would fill the page cache with the file's zeros. */
	syscall(SYS_madvise, start, size, MADV_RANDOM);
	store->header = start;
	store->mapped = size;
	store->backed = FP_PAGE;
	return true;
}

static bool attach(struct fp_store *store)
{
	if (!store->path[0]) {
		store->header = fp_memory_map(MAP_AHEAD);
		store->mapped = MAP_AHEAD;
		if (store->header)
			memcpy(store->header, &empty, sizeof(empty));
		return store->header;
	}

	int fd = open_file(store->path, 0);
	if (fd < 0)
		return false;

	bool mapped = map_file(store, fd);
	if (!mapped && errno == ENOMEM && file_size_limit() >= sizeof(empty))
		syscall(SYS_pwrite64, fd, &(uint64_t){ 1 }, sizeof(uint64_t),
			offsetof(struct fp_file_header, lost));
	fp_file_close(fd);
	return mapped;
}

bool fp_store_open(struct fp_store *store, const char *path)
{
	store->path[0] = '\0';
	fp_text_append(store->path, sizeof(store->path), "%s", path);
	if (attach(store))
		return true;
	store->path[0] = '\0';
	return false;
}

static bool write_header(int fd)
{
	errno = EFBIG;
	/* The umask may have taken the owner's own rights. */
	return file_size_limit() >= FP_PAGE && fchmod(fd, 0600) == 0 &&
	       syscall(SYS_write, fd, &empty, sizeof(empty)) == sizeof(empty);
}

bool fp_store_create(struct fp_store *store, const char *directory)
{
	uint64_t name = (uint64_t)getpid();

	syscall(SYS_getrandom, &name, sizeof(name), 0);
	store->path[0] = '\0';
	fp_text_append(store->path, sizeof(store->path), "%s/%d-%016lx" FP_FILE_SUFFIX, directory,
		       getpid(), name);

	int fd = open_file(store->path, O_CREAT | O_EXCL);
	bool made = fd >= 0 && write_header(fd) && map_file(store, fd);
	fp_file_close(fd);
	if (made)
		lengthen(store, 0);
	else
		store->path[0] = '\0';
	return made;
}

void fp_store_close(struct fp_store *store)
{
	if (store->header)
		fp_memory_unmap(store->header, store->mapped);
	store->header = NULL;
}

static bool is_locked(int fd)
{
	return flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

enum fp_store_use fp_store_use(const char *path)
{
	int fd = open_file(path, 0);

	if (fd < 0)
		return FP_STORE_UNUSED;
	if (is_locked(fd)) {
		fp_file_close(fd);
		return FP_STORE_USED;
	}

	/* That means something only if a mapping would have kept the lock that we now hold. */
	void *probe = mmap(NULL, FP_PAGE, PROT_NONE, MAP_SHARED, fd, 0);
	fp_file_close(fd);
	fd = open_file(path, 0);

	bool kept = is_locked(fd);
	fp_file_close(fd);
	if (probe != MAP_FAILED)
		munmap(probe, FP_PAGE);
	return kept ? FP_STORE_UNUSED : FP_STORE_USE_UNKNOWN;
}

void fp_store_trim(const char *path)
{
	struct fp_file_header header;
	int fd = open_file(path, 0);

	if (fd >= 0 && !is_locked(fd) && read_header(fd, &header) &&
	    header.used < header.capacity && file_size_limit() >= header.used) {
		header.capacity = header.used;
		if (syscall(SYS_pwrite64, fd, &header, sizeof(header), (off_t)0) == sizeof(header))
			syscall(SYS_ftruncate, fd, header.used);
	}
	fp_file_close(fd);
}

/* A store to a page that the disk has no room for raises SIGBUS. The kernel's own store, here one
 * that changes nothing, fails instead. */
static bool back_page(void *page)
{
	return syscall(SYS_futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0, page,
		       FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 ||
	       errno != EFAULT;
}

static bool make_room(struct fp_store *store, size_t start, size_t end)
{
	if (end < start)
		return false;
	if (end > store->mapped) {
		size_t size = fp_align_up(end + end / 4 + MAP_AHEAD, FP_PAGE);
		void *moved = fp_memory_resize(store->header, store->mapped, size);

		if (!moved)
			return false;
		store->header = moved;
		store->mapped = size;
	}
	if (!store->path[0])
		return true;

	if (end + HEADROOM > store->header->capacity)
		lengthen(store, end);
	if (end > store->header->capacity)
		return false;
	store->backed = FP_MAX(store->backed, fp_align_down(start, FP_PAGE));
	for (; store->backed < end; store->backed += FP_PAGE)
		if (!back_page(fp_store_at(store, store->backed)))
			return false;
	return true;
}

/* Whoever finds the space taken moves the end past it, so nobody waits for a dead writer. */
static size_t reserve(struct fp_store *store, uint64_t claim)
{
	for (;;) {
		uint64_t start = store->header->used;
		uint64_t other = 0;

		if (start < sizeof(empty) || start % FP_RECORD_ALIGN ||
		    !make_room(store, start, start + fp_claim_size(claim)))
			return 0;

		bool won = atomic_compare_exchange_strong(&fp_store_at(store, start)->claim, &other,
							  claim);
		size_t size = FP_MAX(fp_claim_size(won ? claim : other), FP_RECORD_ALIGN);
		atomic_compare_exchange_strong(&store->header->used, &(uint64_t){ start },
					       start + size);
		if (won)
			return start;
	}
}

uint32_t fp_store_new_process(struct fp_store *store)
{
	return store->header || attach(store) ? ++store->header->processes : 1;
}

size_t fp_store_append(struct fp_store *store, enum fp_record_type type, uint32_t process,
		       fp_payload *payload, const void *subject)
{
	struct fp_encoder out = { 0 };
	size_t offset = 0;

	payload(&out, subject);

	size_t size = fp_align_up(sizeof(struct fp_record_head) + out.size, FP_RECORD_ALIGN);
	if (size <= UINT32_MAX && (store->header || attach(store)))
		offset = reserve(store, fp_record_claim(type, (uint32_t)size));
	if (!offset) {
		store->lost = true;
		if (store->header)
			store->header->lost++;
		return 0;
	}

	struct fp_record_head *head = fp_store_at(store, offset);
	head->process = process;
	payload(&(struct fp_encoder){ (uint8_t *)(head + 1), size - sizeof(*head), 0 }, subject);
	head->checksum = fp_record_checksum(head);
	return offset;
}
