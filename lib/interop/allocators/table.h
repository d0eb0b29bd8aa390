/* table.h - the extended calls, for calls.c: name, operation, arguments, traits.
 *
 * Each letter names an argument: p block, s size, n count, a alignment, o offset of the aligned
 * byte, f jemalloc's flags, h mimalloc's heap, t text, r where the result goes, u where its
 * size goes, v where the old size goes, _ not used.
 */
#ifndef FP_INTEROP_TABLE_H
#define FP_INTEROP_TABLE_H

/* clang-format off */
#define FP_JEMALLOC_CALLS(X) \
	X(mallocx, allocate, "sf", 0) \
	X(rallocx, allocate, "psf", 0) \
	X(xallocx, measure, "p", 0) \
	X(sallocx, measure, "p", 0) \
	X(dallocx, release, "p", 0) \
	X(sdallocx, release, "ps", 0) \
	X(nallocx, round_size, "s", 0)

#define FP_TCMALLOC_OPERATORS(X, new, delete) \
	X(new, allocate, "s", LIKE_OPERATOR | THROWS) \
	X(new##_nothrow, allocate, "s", LIKE_OPERATOR) \
	X(new##_aligned, allocate, "sa", LIKE_OPERATOR | THROWS) \
	X(new##_aligned_nothrow, allocate, "sa", LIKE_OPERATOR) \
	X(delete, release, "p", LIKE_OPERATOR) \
	X(delete##_nothrow, release, "p", LIKE_OPERATOR) \
	X(delete##_aligned, release, "p", LIKE_OPERATOR) \
	X(delete##_aligned_nothrow, release, "p", LIKE_OPERATOR) \
	X(delete##_sized, release, "ps", LIKE_OPERATOR) \
	X(delete##_sized_aligned, release, "ps", LIKE_OPERATOR)

#define FP_TCMALLOC_CALLS(X) \
	FP_TCMALLOC_OPERATORS(X, tc_new, tc_delete) \
	FP_TCMALLOC_OPERATORS(X, tc_newarray, tc_deletearray) \
	X(tc_malloc_skip_new_handler, allocate, "s", 0) \
	X(tc_malloc_size, measure, "p", 0) \
	X(tc_nallocx, round_size, "s", 0) \
	X(_ZN22TCMallocImplementation16GetAllocatedSizeEPKv, measure, "_p", 0) \
	X(_ZN22TCMallocImplementation25GetEstimatedAllocatedSizeEm, round_size, "_s", 0) \
	X(_ZN22TCMallocImplementation12GetOwnershipEPKv, ownership, "_p", 0)

#define FP_MIMALLOC_ALIGNED(X, name, arguments, traits) \
	X(name##_aligned, allocate, arguments "a", traits) \
	X(name##_aligned_at, allocate, arguments "ao", traits)

/* These exist with and without a heap. */
#define FP_MIMALLOC_FORMS(X, mi, h) \
	X(mi##zalloc, allocate, h "s", ZEROED) \
	X(mi##mallocn, allocate, h "ns", 0) \
	X(mi##malloc_small, allocate, h "s", 0) \
	X(mi##zalloc_small, allocate, h "s", ZEROED) \
	X(mi##realloc, allocate, h "ps", 0) \
	X(mi##reallocn, allocate, h "pns", 0) \
	X(mi##reallocf, allocate, h "ps", FREES_ON_FAILURE) \
	X(mi##rezalloc, allocate, h "ps", ZEROED) \
	X(mi##recalloc, allocate, h "pns", ZEROED) \
	FP_MIMALLOC_ALIGNED(X, mi##malloc, h "s", 0) \
	FP_MIMALLOC_ALIGNED(X, mi##zalloc, h "s", ZEROED) \
	FP_MIMALLOC_ALIGNED(X, mi##calloc, h "ns", ZEROED) \
	FP_MIMALLOC_ALIGNED(X, mi##realloc, h "ps", 0) \
	FP_MIMALLOC_ALIGNED(X, mi##rezalloc, h "ps", ZEROED) \
	FP_MIMALLOC_ALIGNED(X, mi##recalloc, h "pns", ZEROED) \
	X(mi##strdup, duplicate, h "t", 0) \
	X(mi##strndup, duplicate, h "ts", 0) \
	X(mi##realpath, resolve, h "tr", 0)

#define FP_MIMALLOC_CALLS(X) \
	FP_MIMALLOC_FORMS(X, mi_, "") \
	FP_MIMALLOC_FORMS(X, mi_heap_, "h") \
	X(mi_theap_malloc, allocate, "_s", 0) \
	X(mi_theap_malloc_small, allocate, "_s", 0) \
	X(mi_theap_malloc_aligned, allocate, "_sa", 0) \
	X(mi_theap_zalloc, allocate, "_s", ZEROED) \
	X(mi_theap_zalloc_small, allocate, "_s", ZEROED) \
	X(mi_theap_calloc, allocate, "_ns", ZEROED) \
	X(mi_theap_realloc, allocate, "_ps", 0) \
	X(mi_umalloc, allocate, "su", 0) \
	X(mi_umalloc_small, allocate, "su", 0) \
	X(mi_umalloc_aligned, allocate, "sau", 0) \
	X(mi_uzalloc_small, allocate, "su", ZEROED) \
	X(mi_uzalloc_aligned, allocate, "sau", ZEROED) \
	X(mi_ucalloc, allocate, "nsu", ZEROED) \
	X(mi_urealloc, allocate, "psvu", 0) \
	X(mi_ufree, release, "pv", LIKE_OPERATOR) \
	X(mi_free_small, release, "p", LIKE_OPERATOR) \
	X(mi_heap_contains, owns, "hp", 0) \
	X(mi_any_heap_contains, owns, "p", 0) \
	X(mi_heap_malloc, allocate, "hs", 0) \
	X(mi_heap_calloc, allocate, "hns", ZEROED) \
	X(mi_aligned_recalloc, allocate, "pnsa", ZEROED) \
	X(mi_aligned_offset_recalloc, allocate, "pnsao", ZEROED) \
	X(mi_mbsdup, duplicate, "t", 0) \
	X(mi_reallocarr, reallocate_at, "rns", 0) \
	X(reallocarr, reallocate_at, "rns", 0) \
	X(reallocf, allocate, "ps", FREES_ON_FAILURE) \
	X(_aligned_malloc, allocate, "as", 0) \
	X(mi_new, allocate, "s", LIKE_OPERATOR | THROWS) \
	X(mi_new_n, allocate, "ns", LIKE_OPERATOR | THROWS) \
	X(mi_new_aligned, allocate, "sa", LIKE_OPERATOR | THROWS) \
	X(mi_new_nothrow, allocate, "s", LIKE_OPERATOR) \
	X(mi_new_aligned_nothrow, allocate, "sa", LIKE_OPERATOR) \
	X(mi_new_realloc, allocate, "ps", LIKE_OPERATOR | THROWS) \
	X(mi_new_reallocn, allocate, "pns", LIKE_OPERATOR | THROWS) \
	X(mi_heap_alloc_new, allocate, "hs", LIKE_OPERATOR | THROWS) \
	X(mi_heap_alloc_new_n, allocate, "hns", LIKE_OPERATOR | THROWS) \
	X(mi_free_size, release, "p", LIKE_OPERATOR) \
	X(mi_free_aligned, release, "p", LIKE_OPERATOR) \
	X(mi_free_size_aligned, release, "p", LIKE_OPERATOR) \
	X(vfree, release, "p", LIKE_OPERATOR) \
	X(mi_expand, expand, "ps", 0) \
	X(mi__expand, expand, "ps", 0) \
	X(mi_usable_size, measure, "p", 0) \
	X(mi_malloc_size, measure, "p", 0) \
	X(malloc_size, measure, "p", 0) \
	X(mi_good_size, round_size, "s", 0) \
	X(mi_malloc_good_size, round_size, "s", 0) \
	X(malloc_good_size, round_size, "s", 0) \
	X(mi_is_in_heap_region, owns, "p", 0) \
	X(mi_check_owned, owns, "p", 0) \
	X(mi_heap_check_owned, owns, "hp", 0) \
	X(mi_heap_contains_block, owns, "hp", 0) \
	X(mi_heap_new, new_heap, "", 0) \
	X(mi_heap_new_ex, new_heap, "", 0) \
	X(mi_heap_new_in_arena, new_heap, "", 0) \
	X(mi_heap_delete, delete_heap, "h", 0) \
	X(mi_heap_destroy, destroy_heap, "h", 0) \
	X(mi_heap_set_default, set_default_heap, "h", 0) \
	X(mi_heap_collect, do_nothing, "", 0) \
	X(mi_heap_visit_blocks, visit_heap, "", 0)
/* clang-format on */

#define FP_EXTENDED_CALLS(X) FP_JEMALLOC_CALLS(X) FP_TCMALLOC_CALLS(X) FP_MIMALLOC_CALLS(X)

#endif
