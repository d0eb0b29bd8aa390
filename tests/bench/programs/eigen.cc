/* eigen.cc - matrix products and a stencil with Eigen: tight vector loops. */
#include "tests/bench/programs/input.h"

#include <eigen3/Eigen/Core>

int main(int argc, char **argv)
{
	const int side = 400, inner = side - 2;
	const Eigen::MatrixXf weights = Eigen::MatrixXf::Random(side, side) / 16;
	Eigen::MatrixXf field = Eigen::MatrixXf::Random(side, side);

	for (int rounds = size_argument(argc, argv); rounds > 0; rounds--) {
		field = weights * field;
		for (int step = 0; step < 20; step++) {
			const Eigen::MatrixXf around =
				field.block(0, 1, inner, inner) + field.block(2, 1, inner, inner) +
				field.block(1, 0, inner, inner) + field.block(1, 2, inner, inner);

			field.block(1, 1, inner, inner) += around / 64;
		}
		field /= field.cwiseAbs().maxCoeff();
	}
	printf("%.2f\n", field.norm());
}
