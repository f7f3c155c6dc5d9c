! Molecular dynamics of a Lennard-Jones fluid: neighbour lists, leapfrog steps and a thermostat.
module fluid
  implicit none
  integer, parameter :: dp = kind(1d0), per_side = 14, n = per_side**3, max_neighbours = 120
  real(dp), parameter :: side = (n / 0.8_dp)**(1 / 3.0_dp), cutoff = 2.5_dp, skin = 0.4_dp
  real(dp), parameter :: dt = 0.004_dp, temperature = 1.2_dp

  type :: system
    real(dp), allocatable :: x(:, :), v(:, :), f(:, :), listed_at(:, :)
    integer, allocatable :: neighbours(:, :), n_neighbours(:)
    real(dp) :: potential
  end type

contains

  ! To the nearest periodic image.
  pure function separation(a, b) result(d)
    real(dp), intent(in) :: a(3), b(3)
    real(dp) :: d(3)
    d = a - b
    d = d - side * nint(d / side)
  end function

  subroutine set_up(s)
    type(system), intent(out) :: s
    integer :: i
    allocate(s%x(3, n), s%v(3, n), s%f(3, n), s%neighbours(max_neighbours, n), s%n_neighbours(n))
    do i = 1, n
      s%x(:, i) = mod([i, i / per_side, i / per_side**2], per_side) * side / per_side
      s%v(:, i) = (mod(i * [7919, 4001, 1237] + i * i, 1009) - 504) / 300.0_dp
    end do
    s%v = s%v - spread(sum(s%v, dim=2) / n, 2, n)
    call list_neighbours(s)
  end subroutine

  subroutine list_neighbours(s)
    type(system), intent(inout) :: s
    integer, parameter :: n_cells = int(side / (cutoff + skin))
    integer :: first(0:n_cells - 1, 0:n_cells - 1, 0:n_cells - 1), next(n), home(3), c(3), i, j, k
    first = 0
    s%n_neighbours = 0
    do i = 1, n
      home = floor(s%x(:, i) / side * n_cells)
      do k = 0, 26
        c = modulo(home + mod([k, k / 3, k / 9], 3) - 1, n_cells)
        j = first(c(1), c(2), c(3))
        do while (j > 0)
          if (sum(separation(s%x(:, i), s%x(:, j))**2) < (cutoff + skin)**2) then
            if (s%n_neighbours(i) == max_neighbours) error stop "too many neighbours"
            s%n_neighbours(i) = s%n_neighbours(i) + 1
            s%neighbours(s%n_neighbours(i), i) = j
          end if
          j = next(j)
        end do
      end do
      c = modulo(home, n_cells)
      next(i) = first(c(1), c(2), c(3))
      first(c(1), c(2), c(3)) = i
    end do
    s%listed_at = s%x
  end subroutine

  subroutine find_forces(s)
    type(system), intent(inout) :: s
    real(dp) :: d(3), r2, inverse6
    integer :: i, j, k
    s%f = 0
    s%potential = 0
    do i = 1, n
      do k = 1, s%n_neighbours(i)
        j = s%neighbours(k, i)
        d = separation(s%x(:, i), s%x(:, j))
        r2 = dot_product(d, d)
        if (r2 > cutoff**2) cycle
        inverse6 = 1 / r2**3
        d = d * 24 * inverse6 * (2 * inverse6 - 1) / r2
        s%f(:, i) = s%f(:, i) + d
        s%f(:, j) = s%f(:, j) - d
        s%potential = s%potential + 4 * inverse6 * (inverse6 - 1)
      end do
    end do
  end subroutine

  subroutine advance(s)
    type(system), intent(inout) :: s
    if (maxval(sum((s%x - s%listed_at)**2, dim=1)) > (skin / 2)**2) call list_neighbours(s)
    call find_forces(s)
    s%v = s%v + dt * s%f
    s%v = s%v * sqrt(1 + 0.05_dp * (temperature * 3 * n / sum(s%v**2) - 1))
    s%x = s%x + dt * s%v
  end subroutine
end module

program main
  use fluid
  implicit none
  type(system) :: s
  character(20) :: word
  integer :: n_rounds, step
  call get_command_argument(1, word)
  read (word, *) n_rounds
  call set_up(s)
  do step = 1, 120 * n_rounds
    call advance(s)
    if (mod(step, 20) == 0) print '(i6, 2f12.4)', step, s%potential / n, sum(s%v**2) / (3 * n)
  end do
end program
