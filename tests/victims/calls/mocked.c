/* Calls the functions of mocks.c. */
void syslog(int priority, const char *format, ...);
double dprintf(int level, double scale);

int main(void)
{
	syslog(0, "%s %g\n", "logged", dprintf(3, 0.5));
	return 0;
}
