#include "report/valgrind/socket.h"

#include "report/model/model.h"

#include <arpa/inet.h>
#include <errno.h>
#include <unistd.h>

/* Where valgrind-listener waits. */
#define DEFAULT_PORT 1500

int fp_valgrind_connect(const char *address, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(address, ":", 2);
	struct sockaddr_in peer = { .sin_family = AF_INET };
	guint64 port = DEFAULT_PORT;

	if (!parts[0] || inet_pton(AF_INET, parts[0], &peer.sin_addr) != 1 ||
	    (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXUINT16, &port, NULL))) {
		g_set_error(error, FP_ERROR, 0, "expected an address such as 127.0.0.1:1500");
		return -1;
	}
	peer.sin_port = htons((uint16_t)port);

	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd >= 0 && connect(fd, (const struct sockaddr *)&peer, sizeof(peer)) == 0)
		return fd;
	g_set_error(error, FP_ERROR, 0, "cannot connect: %s", g_strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}
