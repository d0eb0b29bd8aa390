/* socket.h - the connections of --log-socket and --xml-socket. */
#ifndef FP_VALGRIND_SOCKET_H
#define FP_VALGRIND_SOCKET_H

#include <glib.h>

/* Connects to "A.B.C.D" or "A.B.C.D:PORT". Returns a descriptor that is closed on exec, or -1. */
int fp_valgrind_connect(const char *address, GError **error);

#endif
