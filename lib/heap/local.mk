libcore_la_SOURCES += \
	lib/heap/alloc.c lib/heap/alloc.h \
	lib/heap/block.h \
	lib/heap/cache.c lib/heap/cache.h \
	lib/heap/class.h \
	lib/heap/events.c lib/heap/events.h \
	lib/heap/fast.h \
	lib/heap/free.c lib/heap/free.h \
	lib/heap/guarded/budget.c lib/heap/guarded/budget.h \
	lib/heap/guarded/guarded.c lib/heap/guarded/guarded.h \
	lib/heap/guarded/limits.c lib/heap/guarded/limits.h \
	lib/heap/guarded/quarantine.c lib/heap/guarded/quarantine.h \
	lib/heap/heap.c lib/heap/heap.h \
	lib/heap/large.c lib/heap/large.h \
	lib/heap/layout.c lib/heap/layout.h \
	lib/heap/request.c lib/heap/request.h \
	lib/heap/room.h \
	lib/heap/run.h \
	lib/heap/shading.c lib/heap/shading.h \
	lib/heap/slab.c lib/heap/slab.h \
	lib/heap/thread.c lib/heap/thread.h \
	lib/heap/tiny.h \
	lib/heap/usage.c lib/heap/usage.h \
	lib/heap/user_protected.c lib/heap/user_protected.h
