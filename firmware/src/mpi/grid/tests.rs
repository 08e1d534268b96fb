use super::*;

fn grid() -> Grid {
    Grid::new(&[2, 3, 4], &[false, true, false]).unwrap()
}

#[test]
fn ranks_are_in_row_major_order_and_wrap_where_periodic() {
    let grid = grid();
    assert_eq!(grid.coordinates(21), Ok(vec![1, 2, 1]));
    assert!((0..24).all(|rank| grid.rank(&grid.coordinates(rank).unwrap()) == Ok(rank)));
    assert_eq!(grid.rank(&[1, -4, 1]), Ok(21));
    let (dimension, coordinate) = (2, 4);
    let outside = Error::Coordinate {
        dimension,
        coordinate,
    };
    assert_eq!(grid.rank(&[0, 0, 4]), Err(outside));
    assert_eq!(grid.rank(&[0, 0]), Err(Error::Dimensions(2)));
}

#[test]
fn a_shift_of_any_distance_wraps_or_falls_off_the_edge() {
    let shift = |dimension, distance| grid().shift(21, dimension, distance);
    assert_eq!(shift(0, 1), Ok([Some(9), None]));
    assert_eq!(shift(1, 1), Ok([Some(17), Some(13)]));
    assert_eq!(shift(1, i32::MIN), Ok([Some(17), Some(13)]));
    assert_eq!(shift(2, -2), Ok([Some(23), None]));
    assert_eq!(shift(2, 4), Ok([None, None]));
    assert_eq!(shift(2, 0), Ok([Some(21); 2]));
    assert_eq!(shift(3, 1), Err(Error::Dimension(3)));
}

#[test]
fn a_slice_keeps_its_dimensions_and_passes_through_its_rank() {
    let slice = |retain: [bool; 3]| grid().slice(21, &retain).unwrap();
    let plane = Grid::new(&[2, 3], &[false, true]).unwrap();
    assert_eq!(
        slice([true, true, false]),
        (plane, vec![1, 5, 9, 13, 17, 21])
    );
    assert_eq!(slice([false; 3]), (Grid::new(&[], &[]).unwrap(), vec![21]));
}

#[test]
fn an_impossible_grid_is_refused() {
    let new = |extents: [i32; 2]| Grid::new(&extents, &[false; 2]).map(|grid| grid.size());
    assert_eq!(new([32, 32]), Ok(1024));
    assert_eq!(new([4, 0]), Err(Error::Extent(0)));
    assert_eq!(new([i32::MAX, 2]), Err(Error::GridTooLarge(1024)));
}

fn balanced<const N: usize>(size: Rank, mut extents: [i32; N]) -> Result<[i32; N], Error> {
    balance_dimensions(size, &mut extents).map(|()| extents)
}

#[test]
fn balancing_keeps_the_extents_that_are_given() {
    assert_eq!(balanced(6, [0, 3, 0]), Ok([2, 3, 1]));
    assert_eq!(balanced(7, [0, 0]), Ok([7, 1]));
    assert_eq!(balanced(1, []), Ok([]));
    assert_eq!(balanced(1 << 30, [0; 3]), Ok([1024; 3]));
    assert_eq!(balanced(i32::MAX, [0; 2]), Ok([i32::MAX, 1]));
    assert_eq!(balanced(7, [0, 3, 0]), Err(Error::Indivisible(7)));
    assert_eq!(balanced(6, [3]), Err(Error::Indivisible(6)));
    assert_eq!(balanced(0, [0]), Err(Error::Indivisible(0)));
    assert_eq!(balanced(6, [0, -1]), Err(Error::Extent(-1)));
}

#[test]
fn no_three_extents_are_closer_than_the_balanced_ones() {
    for size in 1..=1024 {
        let [first, second, third] = balanced(size, [0; 3]).unwrap();
        assert!(first >= second && second >= third && first * second * third == size);
        for low in (1..=10).filter(|low| size % low == 0) {
            for middle in (low..=32).filter(|middle| size / low % middle == 0) {
                let high = size / low / middle;
                assert!(high < middle || high - low >= first - third, "{size}");
            }
        }
    }
}
