#include "report/records/events.h"

struct fp_start_event fp_get_start(struct fp_decoder in)
{
	struct fp_start_event start;

	start.pid = (int)fp_get_number(&in);
	start.ppid = (int)fp_get_number(&in);
	start.time = fp_get_number(&in);
	start.flags = (unsigned)fp_get_number(&in);
	start.executable = fp_get_string(&in);
	start.invoked = fp_get_string(&in);
	start.cwd = fp_get_string(&in);
	start.arguments = (const char *)fp_get_bytes(&in, &start.arguments_size);
	return start;
}

struct fp_exec_event fp_get_exec(struct fp_decoder in)
{
	struct fp_exec_event exec;

	exec.pid = (int)fp_get_number(&in);
	exec.time = fp_get_number(&in);
	exec.unexamined = fp_get_string(&in);
	return exec;
}

struct fp_unchecked_event fp_get_unchecked(struct fp_decoder in)
{
	struct fp_unchecked_event unchecked;

	unchecked.pid = (int)fp_get_number(&in);
	unchecked.executable = fp_get_string(&in);
	unchecked.cause = fp_get_string(&in);
	return unchecked;
}
