/* modules.c - choose the modules to translate, and arm each before its code runs. */
#include "lib/base/text.h"
#include "lib/container/vector.h"
#include "lib/detect/access/access.h"
#include "lib/detect/access/judge.h"
#include "lib/detect/annotated.h"
#include "lib/detect/unset.h"
#include "lib/heap/shading.h"
#include "lib/options/options.h"
#include "lib/os/lock.h"
#include "lib/os/seccomp.h"
#include "lib/procfs/proc.h"
#include "lib/record/coverage.h"
#include "lib/record/remark.h"
#include "lib/record/session.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>

struct seen {
	struct fp_range extent;
	const void *headers;
	bool present;
};

/* Under the loader's lock on its list of objects. */
static struct {
	FP_VECTOR(struct seen) objects; /* in the order of that list */
	size_t next;			/* where the next search starts */
	unsigned long long changes;	/* of the list, when it was last read */
} seen;

static bool started, module_left_out;
static void (*on_late_start)(void);
static enum fp_obstacle obstacle; /* to translating anything in this process */

bool fp_access_is_checked(void)
{
	return started && !module_left_out;
}

static enum fp_obstacle start_translator(void)
{
	/* Any other fill is a number that programs have for other reasons. */
	bool tracks_unset =
		fp_options.unset && fp_options.fill == FP_FILL_NEW && !fp_options.rerun_state;
	struct fp_translator translator = { fp_judge_checkpoint,
					    tracks_unset ? (uint32_t)FP_UNSET_WORD : 0,
					    fp_unset_note_fill_as_data };

	/* A debugger's breakpoints would lie in code that no longer runs. */
	if (fp_options.access == FP_CHECK_AUTO && !fp_options.debug && fp_proc_is_traced())
		return FP_OBSTACLE_TRACER;
	if (!FP_SECCOMP_ALLOWS(SYS_rt_sigreturn))
		return FP_OBSTACLE_SECCOMP;
	return fp_translate_start(&translator) && fp_shading_start(tracks_unset)
		       ? FP_OBSTACLE_NONE
		       : FP_OBSTACLE_NO_ROOM;
}

/* We call these ourselves, or they run where nothing else may. Checked calls cover them. */
static bool is_glibc_or_ours(const struct fp_elf *object)
{
	static const char *const names[] = {
		"libc.so.",	 "libm.so.",	  "libmvec.so.",       "libpthread.so.",
		"libdl.so.",	 "librt.so.",	  "libresolv.so.",     "libutil.so.",
		"libnss_files.", "libnss_dns.",	  "libnss_compat.",    "libc_malloc_debug.so.",
		"libgcc_s.so.",	 "libunwind.so.", "libunwind-x86_64.", "libthread_db.so.",
	};

	for (size_t i = 0; i < FP_COUNT(names); i++)
		if (fp_text_starts_with(basename(object->map->l_name), names[i]))
			return true;
	return object->map->l_ld == _DYNAMIC || object->bias == _r_debug.r_ldbase ||
	       object->start == getauxval(AT_SYSINFO_EHDR);
}

static bool is_chosen(const struct fp_elf *object)
{
	bool is_program = !object->map->l_prev && !object->map->l_name[0];

	if (is_glibc_or_ours(object))
		return false;
	if (fp_options.access == FP_CHECK_ALL || !(fp_session.start.flags & FP_START_SYSTEM))
		return true;

	const struct fp_module *module = is_program ? NULL : fp_module_get(fp_module_of(object));
	return module && !module->system;
}

static bool is_users(const struct fp_elf *object)
{
	const struct fp_module *module = fp_module_get(fp_module_of(object));

	return !module || !module->system;
}

static void arm(const struct fp_elf *object, bool relocated)
{
	if (!started) {
		obstacle = start_translator();
		started = true;
		if (!relocated && !obstacle)
			on_late_start();
	}

	enum fp_obstacle cause = obstacle ? obstacle : fp_translate_arm(object, relocated);
	if (cause && cause != FP_OBSTACLE_NO_UNWIND_TABLES && fp_seccomp_is_active())
		cause = FP_OBSTACLE_SECCOMP;
	if (!cause) {
		module_left_out |= fp_translate_lacks_tables(object->start) && is_users(object);
		return;
	}

	struct fp_coverage coverage = { .module = fp_module_of(object), .cause = cause };
	fp_record_coverage(&coverage);
	module_left_out |= obstacle || is_users(object);
}

/* ld.so may not have told fp_elf_at() of it yet. */
static bool describe(const struct dl_phdr_info *info, struct fp_elf *object)
{
	const void *dynamic = NULL;

	*object = (struct fp_elf){ .bias = info->dlpi_addr };
	for (const Elf64_Phdr *s = info->dlpi_phdr; s != info->dlpi_phdr + info->dlpi_phnum; s++) {
		uintptr_t address = info->dlpi_addr + s->p_vaddr;

		if (s->p_type == PT_LOAD && !object->start)
			object->start = address - s->p_offset;
		else if (s->p_type == PT_GNU_EH_FRAME)
			object->frame_index = (const void *)address;
		else if (s->p_type == PT_DYNAMIC)
			dynamic = (const void *)address;
	}
	object->map = _r_debug.r_map;
	while (object->map && object->map->l_ld != dynamic)
		object->map = object->map->l_next;
	return object->map;
}

static uintptr_t end_of(const struct dl_phdr_info *info)
{
	uintptr_t end = 0;

	for (const Elf64_Phdr *s = info->dlpi_phdr; s != info->dlpi_phdr + info->dlpi_phnum; s++)
		end = s->p_type == PT_LOAD ? info->dlpi_addr + s->p_vaddr + s->p_memsz : end;
	return end;
}

/* Each load passes over all objects, in order, so each search starts after the last match. */
static struct seen *find_seen(const struct dl_phdr_info *info)
{
	for (size_t left = seen.objects.count; left; left--) {
		if (seen.next >= seen.objects.count)
			seen.next = 0;

		struct seen *object = &seen.objects.items[seen.next++];
		if (object->headers == info->dlpi_phdr)
			return object;
	}
	return NULL;
}

static int note_present(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct seen *object = find_seen(info);

	(void)size, (void)unused;
	if (object)
		object->present = true;
	return 0;
}

static int arm_if_new(struct dl_phdr_info *info, size_t size, void *relocated)
{
	struct fp_elf object;

	(void)size;
	if (find_seen(info) || !describe(info, &object))
		return 0;
	FP_VECTOR_PUSH(&seen.objects,
		       (struct seen){ { object.start, end_of(info) }, info->dlpi_phdr, false });
	/* Unless it is remembered, it would be armed a second time. */
	if (seen.objects.state.failed) {
		fp_record_note("accesses are not checked in all libraries: memory ran out");
		module_left_out = true;
		return 1;
	}
	if (is_chosen(&object))
		arm(&object, *(bool *)relocated);
	return 0;
}

static void forget_absent(void)
{
	size_t kept = 0;

	for (size_t i = 0; i < seen.objects.count; i++) {
		struct seen object = seen.objects.items[i];

		if (object.present) {
			object.present = false;
			seen.objects.items[kept++] = object;
		} else {
			fp_translate_forget(object.extent.start);
			fp_annotated_forget(object.extent);
		}
	}
	seen.objects.count = kept;
}

/* Runs once, as the first callback of an iteration, so that the lock is held throughout. */
static int update(struct dl_phdr_info *info, size_t size, void *relocated)
{
	(void)size;
	if (seen.changes == info->dlpi_adds + info->dlpi_subs)
		return 1;
	seen.changes = info->dlpi_adds + info->dlpi_subs;
	dl_iterate_phdr(note_present, NULL);
	forget_absent();
	dl_iterate_phdr(arm_if_new, relocated);
	return 1;
}

/* ld.so allocates after it has mapped an object's dependencies and before it runs any of their
 * code, and frees after it has unmapped one. */
static void on_loader_call(void)
{
	int saved = errno;

	if (_r_debug.r_state != RT_CONSISTENT && !fp_lock_any_held())
		dl_iterate_phdr(update, &(bool){ false });
	errno = saved;
}

void fp_access_start(void (*started_late)(void))
{
	on_late_start = started_late;
	if (fp_options.access == FP_CHECK_NONE)
		return;
	dl_iterate_phdr(update, &(bool){ true });
	fp_stack_on_loader_call(on_loader_call);
}

static void give_up(enum fp_obstacle cause)
{
	obstacle = cause;
	module_left_out = true;
	fp_translate_keep_native(FP_ALL_CODE, cause);
}

void fp_access_make_way(struct fp_range pages)
{
	static bool abandoned;

	if (!(fp_shadow_on || abandoned) || fp_lock_any_held())
		return;
	if (fp_shadow_on && !fp_shadow_can_spare(pages)) {
		give_up(FP_OBSTACLE_NO_ROOM);
		abandoned = true;
		fp_shadow_on = false;
	}
	fp_shadow_give_up(pages);
}

/* Through this file the program writes to code without asking, at any time and place. */
void fp_access_opened(const char *path)
{
	int saved = errno;
	struct stat opened, own;

	if (started && fp_text_starts_with(path, "/proc/") && strcmp(basename(path), "mem") == 0 &&
	    (fp_text_starts_with(path, "/proc/thread-self/") ||
	     (stat(path, &opened) == 0 && stat("/proc/self/mem", &own) == 0 &&
	      opened.st_ino == own.st_ino)))
		give_up(FP_OBSTACLE_CODE_MODIFIED);
	errno = saved;
}
