! Each line that allocates says what its blocks are.
module mesh
  implicit none
  type cell
    integer :: id
    real(8), allocatable :: weights(:)
    integer, allocatable :: grid(:, :)
    real :: last
  end type
  type(cell), allocatable :: cells(:)
  real, allocatable :: field(:, :)
contains
  subroutine prepare(one, n)
    type(cell), intent(inout) :: one
    integer, intent(in) :: n
    allocate(one%weights(n)) ! is real(kind=8)
    one%weights = 1
  end subroutine
  subroutine make(numbers, n)
    integer(8), allocatable, intent(out) :: numbers(:)
    integer, intent(in) :: n
    allocate(numbers(n)) ! is integer(kind=8)
    numbers = 3
  end subroutine
end module

program main
  use mesh
  implicit none
  integer(8), allocatable :: numbers(:)
  complex(8), allocatable :: waves(:)
  integer :: i, n
  n = 20 + command_argument_count()
  allocate(cells(n)) ! is mesh::cell
  allocate(field(n, n)) ! is real(kind=4)
  allocate(waves(n)) ! is complex(kind=8)
  field = 2
  waves = 1
  do i = 1, n
    call prepare(cells(i), n)
    allocate(cells(i)%grid(2, n)) ! is integer(kind=4)
    cells(i)%last = i
  end do
  call make(numbers, n)
  print *, sum(field), sum(numbers), waves, cells(n)%last
end program
