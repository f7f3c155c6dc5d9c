! The second half of the rows has three times the work of the first.
module grid
  implicit none
contains
  subroutine relax(rows)
    real, intent(inout) :: rows(:)
    integer :: i, j
    !$omp parallel do num_threads(2) private(j) ! @relax
    do i = 1, size(rows)
      do j = 1, merge(1000, 3000, i <= size(rows) / 2)
        rows(i) = rows(i) * 0.5 + j
      end do
    end do
  end subroutine
end module

program model
  use grid
  implicit none
  real :: rows(100) = 0
  integer :: i
  do i = 1, 3
    call relax(rows)
  end do
  !$omp parallel num_threads(2) ! @main
  !$omp single
  print *, sum(rows)
  !$omp end single
  !$omp end parallel
end program
