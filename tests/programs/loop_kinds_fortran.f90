! As loop_kinds.c.
module kinds
  implicit none
  integer :: n = 203
  real(8) :: a(203), b(203), result
contains
  subroutine accumulate(total, x)
    real(8) :: total, x(:)
    integer :: i
    do i = 1, size(x) ! is reduction
      total = total + x(i)
    end do
  end subroutine

  subroutine work()
    real(16) :: wide
    real(8) :: high, low, running, t
    integer :: i, first, top
    logical :: all_positive
    do i = 1, n ! is parallel
      a(i) = mod(i * 37, 101) + 1
    end do
    do i = n, 1, -2 ! is parallel
      t = a(i) * 2
      b(i) = t + 1
    end do
    wide = 0; high = 0; low = 999; running = 0; top = 0; all_positive = .true.
    do i = 1, n ! is reduction
      wide = wide + a(i)
    end do
    do i = 1, n ! is reduction
      high = max(high, a(i))
    end do
    do i = 1, n ! is reduction
      if (a(i) < low) low = a(i)
    end do
    do i = 1, n ! is reduction
      top = max(top, int(a(i)))
    end do
    do i = 1, n ! is reduction
      all_positive = all_positive .and. a(i) > 0
    end do
    t = 0
    do first = 1, n, 16 ! is reduction
      do i = first, min(first + 15, n) ! is reduction
        t = t + a(i)
      end do
    end do
    b(1) = t
    do i = 1, n ! is serial
      running = running + a(i)
      b(i) = running
    end do
    do i = 1, n ! is serial
      if (a(i) > 100) exit
      b(i) = 0
    end do
    result = real(wide, 8) + high + low + top + i + merge(1, 0, all_positive)
    call accumulate(result, b)
  end subroutine
end module

program main
  use kinds
  call work()
  print *, result
end program
