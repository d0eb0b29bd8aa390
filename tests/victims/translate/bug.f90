! bug [bug]: reads an array's last element, or the one after it.
program bug
  call run(3 + command_argument_count())
contains
  subroutine run(last)
    integer, intent(in) :: last
    integer, allocatable :: numbers(:)
    integer, volatile :: seen
    allocate (numbers(3))
    numbers = [1, 2, 3]
    seen = numbers(last)
    print '(i0)', sum(numbers)
  end subroutine
end program
