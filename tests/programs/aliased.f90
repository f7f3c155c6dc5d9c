! Loops whose callees see their variables, and one whose callee has its own.
program aliased
  implicit none
  integer :: i, n
  real(8) :: in(200), out(200), cell
  external :: fill
  n = 200 + command_argument_count()
  in = 1
  do i = 1, n ! has no line
    call load(i)
    out(i) = cell * cell + 1
  end do
  do i = 1, n ! has no line
    call add_one
  end do
  do i = 1, n ! has its line
    call fill(in(i))
  end do
  print *, sum(out) + sum(in)
contains
  subroutine load(j)
    integer :: j
    cell = in(j)
  end subroutine
  subroutine add_one
    out(i) = out(i) + 1
  end subroutine
end program

subroutine fill(x)
  real(8) :: x
  do i = 1, 3
    x = x * 1.5 + 1
  end do
end subroutine
