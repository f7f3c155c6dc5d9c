! Loops that reach a variable by a second way, and one whose callee has its own.
program aliased
  implicit none
  integer :: i, n
  real(8) :: in(200), out(200), cell, part, whole
  integer(8) :: bits
  equivalence (whole, bits)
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
  associate (same => part)
    do i = 1, n ! has no line
      part = in(i)
      out(i) = out(i) + same * same
    end do
  end associate
  do i = 1, n ! has no line
    whole = in(i)
    out(i) = out(i) + iand(bits, 255_8)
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
