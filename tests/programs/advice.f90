! What an OpenMP line needs in Fortran, and a sweep that allows none.
module kernels
  implicit none
contains
  subroutine measure(grid, n, total)
    integer, intent(in) :: n
    real(8), intent(in) :: grid(n, n)
    real(8), intent(inout) :: total
    real(8) :: cell, top, last
    integer :: i, j, bits
    top = 0
    bits = 0
    do j = 1, n ! @measure
      last = grid(1, j)
      do i = 1, n
        cell = grid(i, j) &
               * 2
        total = total + cell
        top = max(top, cell)
        bits = ieor(bits, int(cell))
      end do
    end do
    print *, top, last, bits
  end subroutine
end module

program advice
  use kernels
  implicit none
  integer, parameter :: n = 24
  real(8), allocatable :: grid(:, :)
  real(8) :: total
  integer :: i, j
  allocate (grid(n, n))
  do j = 1, n ! @fill
    do i = 1, n
      grid(i, j) = mod(i * j, 17)
    end do
  end do
  do j = 3, n ! @sweep
    do i = 1, n
      GRID(i, j) = grid(i, j - 2) / 2 + grid(i, j) ! @sweep-body
    end do
  end do
  total = 1
  call measure(grid, n, total)
  print *, total
end program
