/* deepbind.h - has a plugin been loaded with RTLD_DEEPBIND?
 *
 * Such a plugin binds to the C++ runtime's own operators, which reach us as malloc and free. Our
 * dlopen() leaves no frame and so never sees the result: it notes the name, to look for it later.
 */
#ifndef FP_CXX_DEEPBIND_H
#define FP_CXX_DEEPBIND_H

#include "lib/base/base.h"

void fp_cxx_note_deepbind(const char *file);

/* Has any such load succeeded? Ask before each dlclose() too, while the plugin can still be found.
 * Takes the loader's lock if there has been an attempt. */
bool fp_cxx_bound_deeply(void);

#endif
