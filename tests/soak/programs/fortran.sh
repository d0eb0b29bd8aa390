# shellcheck shell=sh
need gfortran
cat >main.f90 <<'END'
program main
  integer :: i, total = 0
  !$omp parallel do reduction(+:total) num_threads(4)
  do i = 1, 2000
    block
      integer, allocatable :: row(:)
      character(:), allocatable :: text
      row = [(i, j = 1, i)]
      text = repeat('x', i)
      total = total + size(row) + len(text)
    end block
  end do
  print *, total
end
END
gfortran -g -fopenmp main.f90
./a.out
