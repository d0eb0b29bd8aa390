/* image.h - what an executable file makes of a preloaded library. */
#ifndef FP_EXEC_IMAGE_H
#define FP_EXEC_IMAGE_H

#include "lib/base/base.h"

enum fp_image {
	FP_IMAGE_PLAIN, /* also whatever is unreadable, or not ELF */
	FP_IMAGE_STATIC,
	FP_IMAGE_32_BIT,
	FP_IMAGE_FOREIGN,
	FP_IMAGE_SANITIZED
};

/* size is the file's, and preload the LD_PRELOAD that it will get, or NULL. Trusts nothing in the
 * file. Never calls malloc. */
enum fp_image fp_image_classify(int fd, size_t size, const char *preload);

#endif
