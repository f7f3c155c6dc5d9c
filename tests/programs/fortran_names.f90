! Procedures of the same name in two modules.
! In source terms, __air_MOD_step is air::step.
! Right answer: model::advance->air::step 4, model::advance->sea::step 6.
! Heap at the peak: 80000 B under air::step, 160000 B under sea::step, plus
!   under 32768 B held by libgfortran.
module air
  real(8), allocatable :: field(:)
contains
  subroutine step()
    if (.not. allocated(field)) allocate(field(10000))
    field(1) = 1
  end subroutine
end module
module sea
  real(8), allocatable :: field(:)
contains
  subroutine step()
    if (.not. allocated(field)) allocate(field(20000))
    field(1) = 2
  end subroutine
end module
module model
  use air, only: air_step => step, air_field => field
  use sea, only: sea_step => step, sea_field => field
contains
  subroutine advance()
    integer :: i
    do i = 1, 6
      if (i <= 4) call air_step()
      call sea_step()
    end do
    deallocate(air_field)
    deallocate(sea_field)
  end subroutine
end module
program climate
  use model
  call advance()
end program
