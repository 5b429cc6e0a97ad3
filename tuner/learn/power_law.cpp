#include "tuner/learn/power_law.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <algorithm>
#include <numbers>
#include <numeric>

// Logistic regression, but with graded labels: a choice that is nearly the best is nearly right. Close calls then say
// how far away the boundary is, which a few points could not tell by their winners alone, while a law that holds only
// near the boundary is not bent by the points far from it.

namespace paretune::learn {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr std::size_t most_terms = 10;
constexpr std::size_t most_rivals = 3;
constexpr std::size_t most_sampled = 2048;
constexpr int most_steps = 40;
/// The regret at which a choice's label has fallen by a factor of e.
constexpr double softness = 0.1;
/// Only keeps the weights finite where features repeat each other or the labels are clear-cut.
constexpr double ridge = 1e-3;

class Fit {
public:
    explicit Fit(const Training& training)
        : training_(training), rivals_(std::ssize(training.choices) - 1), rows_(thinned(training.rows, most_sampled)) {
        rivals_ = std::min<Eigen::Index>(rivals_, most_rivals);
        labels_.resize(std::ssize(rows_), rivals_ + 1);
        stakes_.resize(labels_.rows());
        for (Eigen::Index row = 0; row < labels_.rows(); ++row) {
            stakes_[row] = training.stakes(rows_[row]);
            for (Eigen::Index choice = 0; choice <= rivals_; ++choice) {
                labels_(row, choice) = -training.regrets_at(rows_[row])[choice] / stakes_[row] / softness;
            }
        }
        normalise(labels_);
        choose_terms();
        weights_.setZero(inputs_.cols(), rivals_);
    }

    /// Newton's method, with the step halved until it helps.
    void solve() {
        double loss = evaluate(weights_);
        for (int step = 0; step < most_steps; ++step) {
            const Matrix gradient = inputs_.transpose().lazyProduct(
                                        Matrix(stakes_.asDiagonal() * (beliefs_ - labels_).rightCols(rivals_))) +
                                    ridge * weights_;
            curvature_.compute(hessian());
            const Vector flat = curvature_.solve(Vector(gradient.reshaped()));
            const Matrix direction = flat.reshaped(weights_.rows(), rivals_);
            if (!(gradient.cwiseProduct(direction).sum() > 1e-3)) {
                return;
            }
            for (int halvings = 0;; ++halvings) {
                const Matrix moved = weights_ - std::ldexp(1.0, -halvings) * direction;
                if (const double lower = evaluate(moved); lower < loss) {
                    loss = lower;
                    weights_ = moved;
                    break;
                }
                if (halvings == most_steps) {
                    return;
                }
            }
        }
    }

    /// Drops the term with the lowest Wald statistic, and lets the others make up for it.
    void drop_term() {
        const Eigen::Index size = weights_.rows();
        const Matrix covariance = curvature_.solve(Matrix(Matrix::Identity(weights_.size(), weights_.size())));
        double least = forbidden;
        Eigen::Index dropped = size - 1;
        Vector correction = Vector::Zero(weights_.size());
        for (Eigen::Index term = size - 1; term > 0; --term) {
            const auto own = Eigen::seqN(term, rivals_, size);
            const Vector weights = weights_.row(term).transpose();
            const Vector scaled = Eigen::LLT<Matrix>(Matrix(covariance(own, own))).solve(weights);
            if (const double statistic = weights.dot(scaled); statistic < least * (1 - 1e-6)) {
                least = statistic;
                dropped = term;
                correction = Matrix(covariance(Eigen::all, own)).lazyProduct(scaled);
            }
        }
        std::vector<Eigen::Index> kept(size);
        std::iota(kept.begin(), kept.end(), 0);
        kept.erase(kept.begin() + dropped);
        const Matrix corrected = weights_ - Matrix(correction.reshaped(size, rivals_));
        weights_ = corrected(kept, Eigen::all);
        inputs_ = Matrix(inputs_(Eigen::all, kept));
        terms_.erase(terms_.begin() + dropped - 1);
        // Without a term that mattered, the old weights are too sure of themselves for Newton's method.
        if (evaluate(weights_) > stakes_.sum() * std::log(static_cast<double>(rivals_ + 1))) {
            weights_.setZero();
        }
    }

    PowerLaw law() const {
        PowerLaw law{.choices = {training_.choices.begin(), training_.choices.begin() + rivals_ + 1}};
        for (const Term& term : terms_) {
            law.terms.push_back({term.axis->feature, term.axis->is_positive});
        }
        constexpr double to_score = -softness / std::numbers::ln2;
        for (Eigen::Index rival = 0; rival < rivals_; ++rival) {
            std::vector<double>& weights = law.weights.emplace_back(1, to_score * weights_(0, rival));
            for (const Term& term : terms_) {
                weights.push_back(rounded(to_score * weights_(std::ssize(weights), rival) / term.spread, 3));
                weights.front() -= weights.back() * term.mean;
            }
            weights.front() = std::round(weights.front() * 1000) / 1000;
        }
        return law;
    }

private:
    struct Term {
        const Ground::Axis* axis = nullptr;
        double mean = 0;
        double spread = 1;
        /// How closely it follows any one label.
        double relevance = 0;
    };

    /// Softmax along each row. Returns the logarithms of the divisors.
    static Vector normalise(Matrix& scores) {
        const Vector peaks = scores.rowwise().maxCoeff();
        scores = (scores.colwise() - peaks).array().max(-50).exp();
        const Vector sums = scores.rowwise().sum();
        scores.array().colwise() /= sums.array();
        return peaks.array() + sums.array().log();
    }

    Vector column(const Term& term) const {
        Vector values(std::ssize(rows_));
        for (Eigen::Index row = 0; row < values.size(); ++row) {
            values[row] = (term.axis->scaled[rows_[row]] - term.mean) / term.spread;
        }
        return values;
    }

    void choose_terms() {
        for (const Ground::Axis& axis : training_.ground.axes) {
            Term term{&axis};
            term.mean = column(term).mean();
            const double spread = column(term).norm() / std::sqrt(static_cast<double>(rows_.size()));
            term.spread = spread > 1e-6 * std::abs(term.mean) ? spread : 1;
            term.relevance = labels_.transpose().lazyProduct(column(term)).cwiseAbs().maxCoeff();
            terms_.push_back(term);
        }
        std::ranges::stable_sort(terms_, std::greater<>(), &Term::relevance);
        terms_.resize(count_power_laws(training_.ground));
        std::ranges::sort(terms_, {}, &Term::axis);
        inputs_.setOnes(std::ssize(rows_), std::ssize(terms_) + 1);
        for (Eigen::Index term = 0; term < std::ssize(terms_); ++term) {
            inputs_.col(term + 1) = column(terms_[term]);
        }
    }

    /// Sets the beliefs, and returns the loss.
    double evaluate(const Matrix& weights) {
        beliefs_.setZero(inputs_.rows(), rivals_ + 1);
        for (Eigen::Index rival = 0; rival < rivals_; ++rival) {
            beliefs_.col(rival + 1).noalias() = inputs_ * weights.col(rival);
        }
        const Vector agreement = beliefs_.cwiseProduct(labels_).rowwise().sum();
        return stakes_.dot(normalise(beliefs_) - agreement) + ridge / 2 * weights.squaredNorm();
    }

    /// Its lower triangle.
    Matrix hessian() const {
        const Eigen::Index size = inputs_.cols();
        Matrix all = ridge * Matrix::Identity(size * rivals_, size * rivals_);
        Vector weighted;
        for (Eigen::Index a = 0; a < rivals_; ++a) {
            for (Eigen::Index b = 0; b <= a; ++b) {
                const Vector weights =
                    stakes_.array() * beliefs_.col(a + 1).array() * ((a == b ? 1 : 0) - beliefs_.col(b + 1).array());
                for (Eigen::Index i = 0; i < size; ++i) {
                    weighted = inputs_.col(i).cwiseProduct(weights);
                    for (Eigen::Index j = 0; j <= i; ++j) {
                        all(a * size + j, b * size + i) = all(a * size + i, b * size + j) +=
                            weighted.dot(inputs_.col(j));
                    }
                }
            }
        }
        return all;
    }

    const Training& training_;
    Eigen::Index rivals_;
    Rows rows_;
    Vector stakes_;
    std::vector<Term> terms_;
    /// A column of ones, then each term standardised.
    Matrix inputs_;
    /// A column for each choice.
    Matrix labels_;
    Matrix beliefs_;
    /// A column for each rival of the first choice.
    Matrix weights_;
    Eigen::LLT<Matrix> curvature_;
};

} // namespace

std::size_t count_power_laws(const Ground& ground) {
    return std::min(ground.axes.size(), most_terms);
}

std::vector<PowerLaw> fit_power_laws(const Training& training) {
    std::vector<PowerLaw> laws(count_power_laws(training.ground), PowerLaw{.choices = {training.choices.front()}});
    if (laws.empty() || training.choices.size() == 1) {
        return laws;
    }
    Fit fit(training);
    for (std::size_t terms = laws.size(); terms > 0; --terms) {
        fit.solve();
        laws[terms - 1] = fit.law();
        fit.drop_term();
    }
    return laws;
}

} // namespace paretune::learn
