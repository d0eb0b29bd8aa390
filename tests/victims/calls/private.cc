/* A library that is linked with a private copy of the C++ runtime. */
extern "C" int *make_number()
{
	return new int;
}

extern "C" void drop_number(const int *number)
{
	delete number;
}
