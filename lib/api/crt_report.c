#include "lib/api/crt_report.h"

#include "lib/api/lock.h"
#include "lib/base/base.h"

#include <stdatomic.h>

#define ALL_MODES (_CRTDBG_MODE_FILE | _CRTDBG_MODE_DEBUG | _CRTDBG_MODE_WNDW)

static atomic_int modes[_CRT_ERRCNT] = { _CRTDBG_MODE_DEBUG, _CRTDBG_MODE_WNDW, _CRTDBG_MODE_WNDW };
static _Atomic(_HFILE) files[_CRT_ERRCNT] = { _CRTDBG_INVALID_HFILE, _CRTDBG_INVALID_HFILE,
					      _CRTDBG_INVALID_HFILE };
static _Atomic(_CRT_REPORT_HOOK) report_hook;

enum { MOST_HOOKS = 32 };

/* Newest last. */
static struct chain {
	size_t count;
	struct chained {
		_CRT_REPORT_HOOK hook;
		int installs;
	} hooks[MOST_HOOKS];
} chain;

static bool is_type(int type)
{
	return type >= 0 && type < _CRT_ERRCNT;
}

int fp_crt_set_mode(int type, int mode)
{
	if (!is_type(type))
		return -1;
	if (mode == _CRTDBG_REPORT_MODE)
		return modes[type];
	return mode & ~ALL_MODES ? -1 : atomic_exchange(&modes[type], mode);
}

_HFILE fp_crt_set_file(int type, _HFILE file)
{
	if (!is_type(type))
		return _CRTDBG_HFILE_ERROR;
	return file == _CRTDBG_REPORT_FILE ? files[type] : atomic_exchange(&files[type], file);
}

_CRT_REPORT_HOOK fp_crt_set_hook(_CRT_REPORT_HOOK hook)
{
	return atomic_exchange(&report_hook, hook);
}

static int change_installs(_CRT_REPORT_HOOK hook, int change)
{
	size_t i = 0;

	while (i < chain.count && chain.hooks[i].hook != hook)
		i++;
	if (i == chain.count) {
		if (change < 0 || i == MOST_HOOKS)
			return -1;
		chain.hooks[chain.count++] = (struct chained){ hook, 0 };
	}

	int installs = chain.hooks[i].installs += change;
	if (change > 0 || !installs) {
		memmove(&chain.hooks[i], &chain.hooks[i + 1],
			(--chain.count - i) * sizeof(struct chained));
		if (installs)
			chain.hooks[chain.count++] = (struct chained){ hook, installs };
	}
	return installs;
}

int fp_crt_chain_hook(int mode, _CRT_REPORT_HOOK hook)
{
	if (!hook || (mode != _CRT_RPTHOOK_INSTALL && mode != _CRT_RPTHOOK_REMOVE))
		return -1;

	fp_api_lock();
	int installs = change_installs(hook, mode == _CRT_RPTHOOK_INSTALL ? 1 : -1);
	fp_api_unlock();
	return installs;
}

/* Did a hook take the message? */
static bool ask_hooks(int type, char *message, int *result)
{
	_CRT_REPORT_HOOK last = report_hook;

	fp_api_lock();
	struct chain now = chain;
	fp_api_unlock();
	while (now.count--)
		if (now.hooks[now.count].hook(type, message, result))
			return true;
	return last && last(type, message, result);
}

/* Standard error stands in for the debugger's window and the message box. NULL for nowhere. */
static FILE *destination(int type)
{
	int mode = modes[type];
	_HFILE file = files[type];

	if (!(mode & _CRTDBG_MODE_FILE) || !file || file == _CRTDBG_INVALID_HFILE ||
	    file == _CRTDBG_HFILE_ERROR)
		return mode & ~_CRTDBG_MODE_FILE ? stderr : NULL;
	if (file == _CRTDBG_FILE_STDOUT)
		return stdout;
	return file == _CRTDBG_FILE_STDERR ? stderr : file;
}

int fp_crt_report(int type, char *message)
{
	int result = 0;

	if (!is_type(type))
		return -1;
	if (ask_hooks(type, message, &result))
		return result;

	FILE *stream = destination(type);
	if (stream) {
		int saved = errno;

		(void)fputs(message, stream);
		(void)fflush(stream);
		errno = saved;
	}
	return type != _CRT_WARN && (modes[type] & _CRTDBG_MODE_WNDW);
}
