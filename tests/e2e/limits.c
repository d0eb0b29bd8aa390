/* limits.c - a program close to a limit on memory runs as natively, and its leak is still found. */
#include "tests/e2e/twins.h"

#define LIMITS(name)                                                         \
	{                                                                    \
		.victim = "hosts/limits " name, .kind = "leak", .at = "lose" \
	}

static const struct twins own_limits[] = {
	LIMITS("space_lowered"),    LIMITS("data_lowered"), LIMITS("lowered_over_guards"),
	LIMITS("exhausted"),	    LIMITS("shown"),	    LIMITS("locked"),
	LIMITS("locked_as_user"),   LIMITS("secrets"),	    LIMITS("millions"),
	LIMITS("small_blocks"),	    LIMITS("doubling"),	    LIMITS("mappings"),
	LIMITS("more_than_exists"),
};

/* $FENCEPOST runs the command and $V is the victim. */
static const char *const inherited_limits[] = {
	"ulimit -v 256000; $FENCEPOST $V headroom bug",
	"ulimit -d 256000; $FENCEPOST $V headroom bug",
	"ulimit -v 16000; $FENCEPOST $V lose bug",
	"ulimit -v 49152; $FENCEPOST $V exhausted bug",
	"ulimit -Sv 64000; $FENCEPOST $V headroom bug",
	"$FENCEPOST sh -c \"ulimit -v 4000; $V lose bug\"",
};

static void check_inherited_limit(void **state)
{
	const struct run *run = run_shell("V=$VICTIMS/hosts/limits FENCEPOST='fencepost %s'; %s",
					  backend_option(), *(const char **)*state);

	assert_status(run, STATUS_FINDINGS);
	assert_string_equal(run->out, "done\n");
	assert_contains(run->err, "1 leak (24 bytes)");
}

int main(void)
{
	return RUN_TABLE_ON_BOTH_BACKENDS(own_limits, check_twins) +
	       RUN_TABLE_ON_BOTH_BACKENDS(inherited_limits, check_inherited_limit);
}
