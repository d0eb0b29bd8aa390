/* A C program that is linked with a C++ library, and so reaches libgcc_s only through that. */
void end_a_thread(void);

int main(void)
{
	end_a_thread();
	return 0;
}
