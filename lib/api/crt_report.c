#include "lib/api/crt_report.h"

#include "lib/base.h"

#include <stdatomic.h>

#define ALL_MODES (_CRTDBG_MODE_FILE | _CRTDBG_MODE_DEBUG | _CRTDBG_MODE_WNDW)

static atomic_int modes[_CRT_ERRCNT] = { _CRTDBG_MODE_DEBUG, _CRTDBG_MODE_WNDW, _CRTDBG_MODE_WNDW };
static _Atomic(_HFILE) files[_CRT_ERRCNT] = { _CRTDBG_INVALID_HFILE, _CRTDBG_INVALID_HFILE,
					      _CRTDBG_INVALID_HFILE };
static _Atomic(_CRT_REPORT_HOOK) report_hook;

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
	_CRT_REPORT_HOOK hook = report_hook;
	int result = 0;

	if (!is_type(type))
		return -1;
	if (hook && hook(type, message, &result))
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
